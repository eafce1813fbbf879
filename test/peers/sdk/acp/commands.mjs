const COMMANDS = [
  { name: "plan", description: "Make a plan" },
  { name: "review", description: "Review the changes" },
];

/** Real agents send their commands a moment after session/new, which a hasty client misses. */
export function announceCommandsSoon(update, version) {
  const availableCommands = COMMANDS.map((command) => (version === 1 ? command : { type: "command", ...command }));
  // The client may have left by then.
  setTimeout(() => update({ sessionUpdate: "available_commands_update", availableCommands }).catch(() => {}), 30);
}
