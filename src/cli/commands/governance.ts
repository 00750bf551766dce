import type { Command } from 'commander'

export function registerGovernance(_program: Command): void {}
