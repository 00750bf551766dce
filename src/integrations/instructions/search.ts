// Lists the files that hosts load by themselves: in a project, and in the user's own folders.

import { type Dirent, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { matchesGlobs } from '../../calls/bindings/glob.js'
import { orUndefined } from '../../events/errors.js'
import { FOLDER_FILES, RULE_FOLDERS } from '../../events/instructions/names.js'

export interface Listing {
  paths: string[]
  /** It did not stop at `MAX_FOLDERS`. */
  isComplete: boolean
}

/** A folder of the project, with the patterns of the .gitignore files above it. */
interface Folder {
  /** From the top, with its closing `/`. */
  way: string
  depth: number
  ignored: string[]
}

export const MAX_FOLDERS = 20_000
const MAX_DEPTH = 10
const MAX_RULE_FOLDERS = 200
const MAX_IGNORE_BYTES = 100_000
/** Other people's code, whose instructions are for work on that code. */
const VENDORED = /^(?:node_modules|bower_components|vendor(?:ed)?|_vendor|third[_-]?party|site-packages|venv|Pods)$/i

/** Each host's folder for the user's own files. OpenCode may have a second one, for a profile. */
type GlobalFolders = Record<'claude' | 'codex' | 'gemini' | 'copilot' | 'opencode' | 'opencodeProfile' | 'pi', string>

export function globalFolders(home: string, env: NodeJS.ProcessEnv): GlobalFolders {
  const opencode = resolve(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode')
  return {
    claude: resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude')),
    codex: resolve(env.CODEX_HOME || join(home, '.codex')),
    gemini: resolve(env.GEMINI_CLI_HOME || home, '.gemini'),
    copilot: resolve(env.COPILOT_HOME || join(home, '.copilot')),
    opencode,
    opencodeProfile: resolve(env.OPENCODE_CONFIG_DIR || opencode),
    pi: resolve(env.PI_CODING_AGENT_DIR || join(home, '.pi', 'agent')),
  }
}

export function listGlobalFiles(folders: GlobalFolders): string[] {
  const { claude, codex, gemini, copilot, opencode, opencodeProfile, pi } = folders
  const override = join(codex, 'AGENTS.override.md')
  const paths = [
    join(claude, 'CLAUDE.md'),
    ...listRuleFiles(join(claude, 'rules'), '.md'),
    // Codex reads only the first of the two that is not empty.
    orUndefined(() => statSync(override).size) ? override : join(codex, 'AGENTS.md'),
    join(gemini, 'GEMINI.md'),
    join(copilot, 'copilot-instructions.md'),
    join(pi, 'AGENTS.md'),
    join(opencode, 'AGENTS.md'),
    join(opencodeProfile, 'AGENTS.md'),
  ]
  return paths.filter(isPresent)
}

/** The files of one folder. They are listed even if git ignores them, as it does CLAUDE.local.md. */
export function listFolderFiles(folder: string): string[] {
  return [
    ...FOLDER_FILES.map((name) => join(folder, name)).filter(isPresent),
    ...RULE_FOLDERS.flatMap(({ path, ending }) => listRuleFiles(join(folder, path), ending)),
  ]
}

/** The files of a checkout, the shallowest first. Links to folders, other checkouts and ignored folders are passed by. */
export function listCheckoutFiles(top: string): Listing {
  const paths: string[] = []
  const queue: Folder[] = [{ way: '', depth: 0, ignored: readIgnoreFile(join(top, '.git/info/exclude'), '') }]
  for (const [searched, { way, depth, ignored: above }] of queue.entries()) {
    if (searched === MAX_FOLDERS) return { paths, isComplete: false }
    const folder = join(top, way)
    const entries = entriesOf(folder)
    const has = (wanted: string): boolean => entries.some(({ name }) => name === wanted)
    if (depth > 0 && has('.git')) continue
    if (entries.some(({ name }) => mayLeadToInstructions(name))) paths.push(...listFolderFiles(folder))
    const ignored = has('.gitignore') ? [...above, ...readIgnoreFile(join(folder, '.gitignore'), way)] : above
    for (const entry of depth < MAX_DEPTH ? entries : [])
      if (isOwnFolder(entry) && !isIgnored(ignored, way + entry.name))
        queue.push({ way: `${way}${entry.name}/`, depth: depth + 1, ignored })
  }
  return { paths, isComplete: true }
}

/** In any case, since a disk that ignores case gives a host `Agents.md` too. */
const FIRST_NAMES = new Set(
  [...FOLDER_FILES, ...RULE_FOLDERS.map(({ path }) => path)].map((path) => path.replace(/\/.*/, '').toLowerCase()),
)

function mayLeadToInstructions(name: string): boolean {
  return FIRST_NAMES.has(name.toLowerCase())
}

/** Hidden folders hold caches, environments and worktrees, but people do work in .github. */
function isOwnFolder(entry: Dirent): boolean {
  return entry.isDirectory() && (!entry.name.startsWith('.') || entry.name === '.github') && !VENDORED.test(entry.name)
}

/** The first pattern keeps a list of nothing but `!` patterns from matching everything else. */
function isIgnored(patterns: readonly string[], way: string): boolean {
  return patterns.length > 0 && matchesGlobs(['.git', ...patterns], way)
}

/** The patterns of an ignore file in the folder `way`, as globs from the top. */
function readIgnoreFile(path: string, way: string): string[] {
  const stats = orUndefined(() => lstatSync(path))
  const text = stats?.isFile() && stats.size <= MAX_IGNORE_BYTES ? orUndefined(() => readFileSync(path, 'utf8')) : ''
  const lines = (text ?? '').split('\n').map((line) => line.trim())
  return lines
    .filter((line) => !/^(?:#|[!/]*$)/.test(line))
    .map((line) => {
      const [, not = '', pattern = ''] = /^(!?)(.*?)\/?$/s.exec(line) ?? []
      // In git, `build/**` is what is in the folder, and not the folder.
      return `${not}./${way}${pattern.includes('/') ? '' : '**/'}${pattern.replace(/\/\*\*$/, '/*')}`
    })
}

/** Hosts follow links in a folder of rules, so that projects can share them. */
function listRuleFiles(top: string, ending: string): string[] {
  const paths: string[] = []
  const seen = new Set<string>()
  const queue = [top]
  for (const folder of queue) {
    const real = orUndefined(() => realpathSync(folder))
    if (real === undefined || seen.has(real) || seen.size === MAX_RULE_FOLDERS) continue
    seen.add(real)
    for (const entry of entriesOf(folder)) {
      if (entry.name.endsWith(ending) && !entry.isDirectory()) paths.push(join(folder, entry.name))
      else if (!entry.isFile()) queue.push(join(folder, entry.name))
    }
  }
  return paths
}

function entriesOf(folder: string): Dirent[] {
  const entries = orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? []
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1))
}

/** A broken link is present, so that it is reported. */
function isPresent(path: string): boolean {
  return orUndefined(() => lstatSync(path)) !== undefined
}
