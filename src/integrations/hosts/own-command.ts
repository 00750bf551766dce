/** The folder, under the user's home, of the launchers that installed hooks start. */
export const LAUNCHER_FOLDER = '.hardwon'

/** Whether a hook's command is one that `hardwon init` wrote. */
export function isOwnCommand(command: unknown): command is string {
  return typeof command === 'string' && command.includes(`/${LAUNCHER_FOLDER}/launch`)
}
