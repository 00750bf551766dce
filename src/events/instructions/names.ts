// The names under which hosts look for instructions. Paths here are written with `/`.

/** Files that apply to everything in their folder, in the order in which they are read. */
export const FOLDER_FILES = [
  'AGENTS.md',
  'AGENTS.override.md',
  'CLAUDE.md',
  '.claude/CLAUDE.md',
  'CLAUDE.local.md',
  'GEMINI.md',
  '.cursorrules',
  '.github/copilot-instructions.md',
] as const

/** Folders of files, at any depth, whose front matter may limit them to some paths. */
export const RULE_FOLDERS = [
  { path: '.claude/rules', ending: '.md' },
  { path: '.cursor/rules', ending: '.mdc' },
  { path: '.github/instructions', ending: '.instructions.md' },
] as const

/** As far as the hosts follow imports. */
export const MAX_IMPORT_DEPTH = 5

/** No host would load a larger file into a prompt whole. */
export const MAX_INSTRUCTIONS_BYTES = 1_000_000

/** The folder that a file speaks for, with its closing `/`, or `''` for the top. Undefined if no host looks for the file. */
export function governedFolder(path: string): string | undefined {
  const rooted = `/${path}`
  const starts = [
    ...RULE_FOLDERS.map((folder) => (path.endsWith(folder.ending) ? rooted.indexOf(`/${folder.path}/`) : -1)),
    ...FOLDER_FILES.map((name) => (rooted.endsWith(`/${name}`) ? path.length - name.length : -1)),
  ].filter((start) => start >= 0)
  return starts.length > 0 ? path.slice(0, Math.min(...starts)) : undefined
}

/** Whether an import or a link may lead to this file. Others, such as `.env` or `package.json`, hold no rules and may hold secrets. */
export function isMarkdownName(path: string): boolean {
  return /(?:\.(?:md|mdc|mdx|markdown|cursorrules)|(?:^|[\\/])README)$/i.test(path)
}

/** Whether each person has a file of their own under this name. */
export function isPersonalName(path: string): boolean {
  return /(?:^|\/)(?:CLAUDE\.local|AGENTS\.override)\.md$/.test(path)
}
