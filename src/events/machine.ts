import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { machine as architecture, hostname } from 'node:os'
import { join } from 'node:path'
import { digest } from './digest.js'
import { orUndefined } from './errors.js'

// The Python client's `_machine.py` must give the same names.

/** What Docker and Podman call a container that was given no name. */
const CONTAINER_ID = /^(?:[\da-f]{12}|[\da-f]{32}|[\da-f]{64})$/
const CONTAINER_FILES = ['/.dockerenv', '/run/.containerenv']
const CONTAINER_VARIABLES = ['container', 'ECS_CONTAINER_METADATA_URI_V4', 'CLOUD_RUN_JOB', 'K_SERVICE']
/** Where images keep programs and packages. PATH is not used, since it differs between processes of one container. */
const SOFTWARE_FOLDERS = [
  ...['/bin', '/sbin', '/usr/bin', '/usr/sbin', '/usr/local/bin', '/usr/local/sbin', '/usr/local/*/bin', '/opt/*/bin'],
  ...['/usr/local/lib/node_modules', '/usr/lib/*/dist-packages', '/usr/local/lib/*/dist-packages'],
  ...['/usr/local/lib/*/site-packages', '/opt/*/lib/*/site-packages'],
]
const IMAGE_HASH_CHARS = 12

let host: string | undefined
let identity: string | undefined

/** The name that this machine was given. It is cheap to find, but a container's may change at each start. */
export function givenName(): string {
  host ??= hostname()
  return process.env.HARDWON_MACHINE || host
}

/** What this machine is called in a shared store. A container with a generated name is called after its image. */
export function thisMachine(): string {
  if (process.env.HARDWON_MACHINE) return process.env.HARDWON_MACHINE
  identity ??= machineName(givenName(), '/')
  return identity
}

/** Whether a name means this machine. A store may know a container by its host name. */
export function isThisMachine(name: string): boolean {
  return name === givenName() || name === thisMachine()
}

/** The name of the system that has this host name and this root folder. */
export function machineName(name: string, root: string): string {
  return isGenerated(name, root) ? imageName(root) : name
}

/** Outside Kubernetes, a container whose name has no digit was named by a person, and keeps that name. */
function isGenerated(name: string, root: string): boolean {
  if (process.platform !== 'linux') return false
  if (CONTAINER_ID.test(name) || process.env.KUBERNETES_SERVICE_HOST) return true
  return /\d/.test(name) && isContainer(root)
}

function isContainer(root: string): boolean {
  if (CONTAINER_FILES.some((file) => existsSync(join(root, file)))) return true
  if (CONTAINER_VARIABLES.some((name) => process.env[name])) return true
  // Runtimes that leave no other sign mount the host name into the container.
  return / \/etc\/hostname /.test(readOrEmpty(join(root, 'proc/self/mountinfo')))
}

/** A container cannot see its image's id, so the name is a hash of the system and of the software that is installed. */
function imageName(root: string): string {
  const folders = SOFTWARE_FOLDERS.flatMap((folder) => expand(root, '', folder.split('/').slice(1)))
  // Most of the folders do not exist, and an error for each would cost a hook more than the listings do.
  const present = folders.filter((folder) => existsSync(join(root, folder))).sort()
  const software = present.flatMap((folder) => {
    const names = listOrEmpty(join(root, folder)).filter(isStable)
    return names.length > 0 ? [`${folder}/${names.sort().join('/')}`] : []
  })
  const release = readOrEmpty(join(root, 'etc/os-release')).replace(/[^ -~]/g, '')
  return `image-${digest(architecture(), release, software).slice(0, IMAGE_HASH_CHARS)}`
}

/** Python writes the caches as it runs. Other names may be decoded or sorted differently in the two languages. */
function isStable(name: string): boolean {
  return /^[ -~]+$/.test(name) && name !== '__pycache__'
}

/** The paths that match a pattern, in which a name may be `*`. */
function expand(root: string, folder: string, [name, ...rest]: string[]): string[] {
  if (name === undefined) return [folder]
  return (name === '*' ? listOrEmpty(join(root, folder)) : [name]).flatMap((each) =>
    expand(root, `${folder}/${each}`, rest),
  )
}

function listOrEmpty(folder: string): string[] {
  return orUndefined(() => readdirSync(folder)) ?? []
}

function readOrEmpty(file: string): string {
  return orUndefined(() => readFileSync(file, 'latin1')) ?? ''
}
