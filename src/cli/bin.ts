#!/usr/bin/env node
import { join } from 'node:path'
import { hookArguments } from '../integrations/hosts/hook/arguments.js'
import { launchHook } from '../integrations/hosts/hook/launch.js'

// The package's bin is this file bundled as CommonJS: a hook runs twice for every tool call, and Node's loader
// of ES modules alone would add a quarter to its time.

const hook = hookArguments(process.argv.slice(2))
if (hook?.host || (hook && !process.stdin.isTTY)) {
  void launchHook(hook, join(import.meta.dirname, '../hook.bundle.js'))
} else {
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') process.exit()
    throw error
  })
  void import('./main.js').then(({ main }) => main(process.argv))
}
