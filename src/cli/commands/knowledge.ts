import type { Command } from 'commander'

export function registerKnowledge(_program: Command): void {}
