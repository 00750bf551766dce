import type { Command } from 'commander'

export function registerHosts(_program: Command): void {}
