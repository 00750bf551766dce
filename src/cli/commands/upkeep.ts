import type { Command } from 'commander'

export function registerUpkeep(_program: Command): void {}
