import type { Command } from 'commander'

export function registerUi(_program: Command): void {}
