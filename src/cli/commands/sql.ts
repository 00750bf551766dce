import type { Command } from 'commander'

export function registerSql(_program: Command): void {}
