import { RequestError } from "@agentclientprotocol/sdk";

export const DEFAULT_VALUES = { model: "small", mode: "ask", effort: "low", fast: false };

const MODEL_GROUPS = { local: ["small", "large"], hosted: ["remote"] };
const OFFERED = {
  model: Object.values(MODEL_GROUPS).flat(),
  mode: ["ask", "code"],
  effort: ["low", "high"],
  fast: [false, true],
};

const capitalise = (word) => word[0].toUpperCase() + word.slice(1);
const choices = (values) => values.map((value) => ({ value, name: capitalise(value) }));

/** The whole option list, with the key names of the given protocol version. */
export function describeOptions(values, version) {
  const [idKey, groupKey] = version === 1 ? ["id", "group"] : ["configId", "groupId"];
  const option = (id, fields) => ({ [idKey]: id, name: capitalise(id), currentValue: values[id], ...fields });
  const groups = Object.entries(MODEL_GROUPS).map(([id, models]) => ({
    [groupKey]: id,
    name: capitalise(id),
    options: choices(models),
  }));
  return [
    option("model", { type: "select", category: "model", options: groups }),
    option("mode", { type: "select", category: "mode", options: choices(OFFERED.mode) }),
    option("effort", { type: "select", options: choices(OFFERED.effort) }),
    option("fast", { type: "boolean" }),
  ];
}

export function setOption(values, { configId, value }) {
  if (!Object.hasOwn(OFFERED, configId) || !OFFERED[configId].includes(value)) {
    throw RequestError.invalidParams({ configId, value }, "not offered");
  }
  values[configId] = value;
}
