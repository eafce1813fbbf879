import { asObject, asString, type JsonObject, objectsIn } from "../json/value.ts";

export const PERMISSION_METHOD = "session/request_permission";

export interface PermissionOption {
  id: string;
  name: string;
  kind: string;
}

export interface PermissionRequest {
  /** The fields of the tool call that it is about, if it is about one. */
  toolCall: JsonObject;
  title?: string;
  options: PermissionOption[];
}

export function readPermissionRequest(params: JsonObject): PermissionRequest {
  const toolCall = asObject(params.toolCall ?? asObject(params.subject).toolCall);
  return {
    toolCall,
    title: asString(params.title ?? toolCall.title),
    options: objectsIn(params.options).flatMap(({ optionId, name, kind }) =>
      typeof optionId === "string"
        ? { id: optionId, name: asString(name) ?? optionId, kind: asString(kind) ?? "" }
        : [],
    ),
  };
}

/** Ids and order differ between agents; only the kind is standard. A one-time option comes first. */
export function optionFor(policy: "allow" | "reject", options: PermissionOption[]): PermissionOption | undefined {
  const ofKind = (wanted: string): PermissionOption | undefined => options.find(({ kind }) => kind === wanted);
  return ofKind(`${policy}_once`) ?? ofKind(`${policy}_always`);
}

export function permissionResult(option: PermissionOption | undefined): JsonObject {
  return { outcome: option ? { outcome: "selected", optionId: option.id } : { outcome: "cancelled" } };
}
