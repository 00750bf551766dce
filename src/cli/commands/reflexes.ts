import type { Command } from 'commander'

export function registerReflexes(_program: Command): void {}
