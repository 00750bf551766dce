// Installs the dependencies if they are missing or older than the lock file.
import { execSync } from 'node:child_process'
import { statSync } from 'node:fs'

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json') - 5000) {
  console.error('Installing dependencies. If better-sqlite3 has no prebuilt binary, compiling it takes a few minutes.')
  execSync('npm install --include=dev --no-audit --no-fund', { stdio: ['ignore', 2, 2] })
}
