// The Python client's tools, in a virtual environment that is made when it is first needed.
// `node scripts/python.mjs lint` runs ruff and mypy. Any other arguments name a module to run, such as `pytest -x`.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const CLIENT = fileURLToPath(new URL('../clients/python', import.meta.url))
export const MISSING = 'Python 3.10 or later, with its venv module, was not found. Install it, or set HARDWON_PYTHON.'
/** Nothing is compiled when it is installed, so without its bytecode each run and subprocess would compile it anew. */
export const ENVIRONMENT = { ...process.env, PYTHONDONTWRITEBYTECODE: '' }

const VENV = join(CLIENT, '.venv')
const PYTHON = join(VENV, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python')
const REQUIREMENTS = join(CLIENT, 'requirements-dev.txt')
/** A copy of the requirements, written once they are all installed. */
const INSTALLED = join(VENV, 'installed.txt')
const IS_FIT = 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))'
const LINT = [['ruff', 'check'], ['ruff', 'format', '--check'], ['mypy']]

/** A Python that can make the environment, if there is one. */
export function findPython() {
  const names = process.env.HARDWON_PYTHON ? [process.env.HARDWON_PYTHON] : ['python3', 'python']
  return names.find((name) => spawnSync(name, ['-c', IS_FIT]).status === 0)
}

/** The environment's Python, with the pinned requirements installed. */
export function preparePython() {
  const wanted = readFileSync(REQUIREMENTS, 'utf8')
  if (existsSync(PYTHON) && existsSync(INSTALLED) && readFileSync(INSTALLED, 'utf8') === wanted) return PYTHON
  const base = findPython()
  if (!base) throw new Error(MISSING)
  console.error("Installing the Python client's tools and frameworks into clients/python/.venv.")
  const options = { stdio: ['ignore', 2, 2] }
  execFileSync(base, ['-m', 'venv', '--clear', VENV], options)
  // Everything is pinned, so there is nothing to resolve; and most of it is never imported, so need not be compiled.
  const flags = ['--quiet', '--no-deps', '--no-compile', '--disable-pip-version-check']
  execFileSync(PYTHON, ['-m', 'pip', 'install', ...flags, '--requirement', REQUIREMENTS], options)
  writeFileSync(INSTALLED, wanted)
  return PYTHON
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const given = process.argv.slice(2)
  const python = preparePython()
  const options = { cwd: CLIENT, env: ENVIRONMENT, stdio: 'inherit' }
  for (const args of given[0] === 'lint' ? LINT : [given]) {
    if (spawnSync(python, ['-m', ...args], options).status !== 0) process.exitCode = 1
  }
}
