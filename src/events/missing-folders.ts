// Which project a log's folder was in, when the folder is gone or is on another machine. Only its path can tell, so
// paths are split as text, whatever system wrote them. Where a path is unclear, two scopes are better than a wrong one.

/** A folder that a log names, and what else the log says of it. */
export interface LoggedFolder {
  cwd: string
  /** Where its session began, or where it came into this tree of folders. It is `cwd` or holds it. */
  start: string
  branch?: string
}

export interface AssumedProject {
  /** The folder that names the project. A worktree's is not its own. */
  folder: string
  /** The top of the checkout that held the log's folder. */
  checkout: string
}

const ABSOLUTE = /^(?:[\\/]|[a-z]:[\\/])/i
/** The top of a disk, or someone's home. */
const HOME_OR_ROOT = /^(?:[a-z]:|\/mnt\/[a-z]|\/Volumes\/[^/]+)?(?:\/(?:Users|home)(?:\/[^/]+)?|\/root)?$/i
const SYSTEM_FOLDER = /^\/(?:(?:private\/)?(?:var\/)?tmp|private|var(?:\/www)?|mnt|media|opt|srv|Volumes)$/
/** Where people keep their projects. Directly under `/`, a container's `/src` or `/workspace` is itself the project. */
const PROJECTS_FOLDER =
  /\/(?:projects|repos|repositories|workspaces|worktrees|(?:github|gitlab)\.com(?:\/[^/]+)?)$|.\/(?:code|src|source|dev|developer|development|work|workspace|git|github|go|sites|documents|desktop|downloads|te?mp)$/i
/** A folder for worktrees inside the checkout that they belong to. */
const OWN_WORKTREES = /\/(?:\.worktrees?|\.trees|\.[\w-]+\/worktrees)(?=\/.)/
/** The first folder in any other folder for worktrees, which is named after a repository or is a worktree. */
const WORKTREE_GROUP = /^.*?\/(?:[^/]*[.-])?worktrees\/[^/]+/

/** Nothing for a relative path, or for a folder that holds projects and is not one. */
export function assumeProject(logged: LoggedFolder, exists: (folder: string) => boolean): AssumedProject | undefined {
  const { cwd, start } = logged
  if (!ABSOLUTE.test(cwd) || !isWithin(cwd, start)) return undefined
  // What is still there is not the checkout that is gone.
  const mayBeProject = (folder: string): boolean => !holdsProjects(folder) && !exists(folder)
  const worktree = worktreeAround(logged)
  if (worktree && mayBeProject(worktree.folder)) return worktree
  const checkout = foldersDownTo(cwd).find((folder) => isWithin(folder, start) && mayBeProject(folder))
  if (checkout === undefined) return undefined
  return { folder: checkout.slice(0, WORKTREE_GROUP.exec(slashed(checkout))?.[0].length), checkout }
}

/** The worktree that a folder was in, if its path shows one, with the folder that kept that worktree. */
export function worktreeAround({ cwd, branch }: LoggedFolder): AssumedProject | undefined {
  const found = OWN_WORKTREES.exec(slashed(cwd))
  if (!found) return undefined
  const nameAt = found.index + found[0].length + 1
  const below = slashed(cwd).slice(nameAt)
  // A worktree is often named after its branch, which may have slashes.
  const [name = ''] = branch && isWithin(below, branch) ? [branch] : below.split('/')
  return { folder: cwd.slice(0, found.index), checkout: cwd.slice(0, nameAt + name.length) }
}

/** A repository at such a place keeps settings, and the projects below it are not part of it. */
export function isHomeOrRoot(folder: string): boolean {
  return HOME_OR_ROOT.test(slashed(folder))
}

/** Whether a path is a folder or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return `${slashed(path)}/`.startsWith(`${slashed(folder)}/`)
}

/** A path's folders, outermost first and ending with itself, spelled as it is. */
export function foldersDownTo(path: string): string[] {
  return Array.from(path.matchAll(/[^\\/]+/g), ({ 0: name, index }) => path.slice(0, index + name.length))
}

/** Whether a folder is, by its name, a place for many projects, such as `~/code`. */
export function holdsProjects(folder: string): boolean {
  return [HOME_OR_ROOT, SYSTEM_FOLDER, PROJECTS_FOLDER].some((pattern) => pattern.test(slashed(folder)))
}

/** Every character keeps its place, so that a match can be cut from the path as it was spelled. */
function slashed(path: string): string {
  return path.replaceAll('\\', '/').replace(/\/$/, '')
}
