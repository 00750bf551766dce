import type { Teaching } from '../intake.js'

export interface Respelling {
  from: string
  to: string
}

/** "Refund", "refund" and "refund." in one column are one intent: as three, they would veto each other's answers. */
export function withOneSpelling(examples: Teaching[]): { examples: Teaching[]; respelled: Respelling[] } {
  const uses = new Map<string, number>()
  for (const { intent } of examples) uses.set(intent.trim(), (uses.get(intent.trim()) ?? 0) + 1)
  const commonest = new Map<string, string>()
  for (const [intent] of [...uses].sort((a, b) => b[1] - a[1])) {
    if (!commonest.has(folded(intent))) commonest.set(folded(intent), intent)
  }
  const respell = (intent: string): string => commonest.get(folded(intent)) ?? intent
  return {
    examples: examples.map((example) => ({ ...example, intent: respell(example.intent) })),
    respelled: [...uses.keys()].map((from) => ({ from, to: respell(from) })).filter(({ from, to }) => from !== to),
  }
}

function folded(intent: string): string {
  return intent.normalize('NFKC').trim().toLowerCase().replace(/\.$/, '')
}
