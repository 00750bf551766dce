import { type BacktestPreview, previewBacktests } from '../../evaluation/backtest/preview.js'
import { InputError } from '../../events/errors.js'
import type { Edit } from '../../events/knowledge-events.js'
import type { Procedure } from '../../events/knowledge-items.js'
import type { KnownItem } from '../../learners/knowledge/items.js'
import type { ReviewAction, ReviewOptions } from '../../learners/knowledge/review/review.js'
import type { Memory } from '../../memory/memory.js'
import { withStatusLine } from '../output/progress.js'
import { bold, count, dim, green, plain, red } from '../output/style.js'
import { BINDING_FORMS, formatBindings, parseBindingLine } from './bindings.js'
import { renderCard } from './cards.js'
import { Terminal } from './terminal.js'

const KEYS = {
  p: 'promote',
  a: 'accept for the project',
  r: 'reject',
  n: 'next',
  e: 'edit',
  b: 'bind',
  t: 'strict',
  s: 'supersede',
  u: 'undo',
  q: 'quit',
}

const OTHER_KEYS: Record<string, string> = { space: 'n', right: 'n', escape: 'q' }

/** Walks the owner through a queue, one key a decision. Each is stored as it is made. `note` is the last line. */
export async function reviewInteractively(memory: Memory, queue: readonly KnownItem[], note = ''): Promise<void> {
  const preview = await withStatusLine((show) => {
    show('Trying the candidates on your latest sessions…')
    return previewBacktests(memory, queue)
  })
  const terminal = new Terminal()
  try {
    await new ReviewSession(memory, queue, terminal, preview).run()
    if (note) terminal.show(note)
  } finally {
    terminal.close()
  }
}

class ReviewSession {
  private at = 0
  /** This session's reviews, for `undo`. */
  private readonly decisions: { at: number; action: ReviewAction; version: string; restoreFile?(): void }[] = []

  constructor(
    private readonly memory: Memory,
    private readonly queue: readonly KnownItem[],
    private readonly terminal: Terminal,
    private readonly preview: BacktestPreview,
  ) {}

  async run(): Promise<void> {
    for (;;) {
      const item = await this.current()
      if (!item && this.decisions.length === 0) break
      const key = await this.ask(item)
      if (key === 'q') break
      await this.handleKey(key, item).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error
        this.terminal.show(red(plain(error.message)))
      })
    }
    const total = (...actions: ReviewAction[]): number =>
      this.decisions.filter(({ action }) => actions.includes(action)).length
    this.terminal.show(`\nPromoted ${total('promote', 'supersede')}, rejected ${total('reject')}.`)
  }

  /** The next item that still waits, read afresh: an earlier decision may have settled it, or given it a conflict. */
  private async current(): Promise<KnownItem | undefined> {
    for (let queued = this.queue[this.at]; queued; queued = this.queue[++this.at]) {
      const item = await this.memory.with({ scope: queued.scope }).why(queued.id).catch(ignoreMissing)
      if (item && 'history' in item && 'text' in item && item.status === 'candidate') return item as KnownItem
    }
    return undefined
  }

  private async ask(item: KnownItem | undefined): Promise<string> {
    const keys: Record<string, string> = item
      ? { ...KEYS, ...(item.conflicts && { k: 'keep both' }) }
      : { u: 'undo', q: 'quit' }
    const place = `${this.at + 1} of ${this.queue.length}`
    const card = item
      ? `${bold(place)}  ${renderCard(item, item.scope !== this.memory.scope, await this.preview(item))}`
      : `That was the last of ${count(this.queue.length, 'candidate')}.`
    const legend = Object.entries(keys).map(([key, name]) => `${bold(key)} ${dim(name)}`)
    this.terminal.show(`\n${card}\n${legend.join('  ')}`)
    for (;;) {
      const pressed = await this.terminal.key()
      const key = !item && pressed === 'return' ? 'q' : (OTHER_KEYS[pressed] ?? pressed)
      if (key in keys) return key
    }
  }

  private async handleKey(key: string, item: KnownItem | undefined): Promise<void> {
    if (key === 'u') return this.undo()
    if (!item || key === 'n') this.at++
    else if (key === 'p') await this.decide(item, 'promote', {})
    else if (key === 'a') await this.accept(item)
    else if (key === 'k') await this.decide(item, 'promote', { supersedes: [] })
    else if (key === 'r') await this.decide(item, 'reject', {})
    else if (key === 't') await this.decide(item, 'edit', { strict: !item.strict })
    else if (key === 'e') await this.decide(item, 'edit', await askWording(this.terminal, item))
    else if (key === 'b') await this.decide(item, 'edit', await askBindings(this.terminal, item))
    else await this.decide(item, 'supersede', await this.askSuperseded(item))
  }

  private async askSuperseded({ conflicts = [], scope, text }: KnownItem): Promise<ReviewOptions | undefined> {
    const near = await this.memory.with({ scope }).recall(text, { limit: 3, embeddings: false })
    for (const other of near.filter(({ kind }) => kind !== 'remedy'))
      this.terminal.show(`${dim(other.id)}  ${plain(other.text)}`)
    const ids = (await this.terminal.line('supersedes: ', conflicts.map(({ id }) => id).join(' ')))?.match(/[^\s,]+/g)
    return ids ? { supersedes: ids } : undefined
  }

  private async decide(item: KnownItem, action: ReviewAction, options: ReviewOptions | undefined): Promise<void> {
    if (!options) return
    const { status, version } = await this.review(this.at, action, { ...options, version: item.version })
    this.decisions.push({ at: this.at, action, version })
    if (action !== 'edit') this.terminal.show(status === 'active' ? green('Promoted.') : red('Rejected.'))
  }

  private async accept({ id, version }: KnownItem): Promise<void> {
    const { acceptForProject } = await import('./accept.js')
    const { file, items, restoreFile } = await acceptForProject(this.memory, [id], { version })
    for (const { version } of items) this.decisions.push({ at: this.at, action: 'promote', version, restoreFile })
    this.terminal.show(green(`Promoted, and added to ${plain(file)}.`))
  }

  private async undo(): Promise<void> {
    const last = this.decisions.pop()
    if (!last) throw new InputError('There is nothing to undo.')
    const { version } = await this.review(last.at, 'undo', { version: last.version })
    if (last.restoreFile) {
      // Accepting is two reviews: the promotion, and the mark that the file has the rule.
      last.restoreFile()
      await this.review(last.at, 'undo', { version })
    }
    this.at = last.at
    this.terminal.show('Undone.')
  }

  private review(at: number, action: ReviewAction, options: ReviewOptions): Promise<KnownItem> {
    const { id, scope } = this.queue[at] as KnownItem
    return this.memory.with({ scope }).review(id, action, options)
  }
}

function ignoreMissing(error: unknown): undefined {
  if (error instanceof InputError) return undefined
  throw error
}

/** Like the two functions below, it resolves to undefined if the reviewer makes no change. */
async function askWording(terminal: Terminal, item: KnownItem): Promise<Edit | undefined> {
  if (item.kind === 'procedure') return askSteps(terminal, item)
  const text = (await terminal.line('text: ', plain(item.text)))?.trim()
  return text && text !== plain(item.text) ? { text } : undefined
}

async function askBindings(terminal: Terminal, { bindings = [] }: KnownItem): Promise<Edit | undefined> {
  terminal.show(dim(`Write ${BINDING_FORMS}; several with "; " between them.`))
  const before = plain(formatBindings(bindings))
  const after = await terminal.line('binding: ', before)
  return after === undefined || after === before ? undefined : { bindings: parseBindingLine(after) }
}

async function askSteps(terminal: Terminal, procedure: Procedure): Promise<Edit | undefined> {
  terminal.show(dim('Empty a step to drop it. An empty line after the last ends the list.'))
  const name = await terminal.line('name: ', plain(procedure.name ?? ''))
  if (name === undefined) return undefined
  const steps: string[] = []
  let critical = ''
  for (let at = 0; ; at++) {
    const old = procedure.steps[at]
    const step = (await terminal.line(`${steps.length + 1}. `, plain(old ?? '')))?.trim()
    if (step === undefined) return undefined
    if (step === '' && old === undefined) break
    if (step !== '') steps.push(step === plain(old ?? '') ? (old as string) : step)
    if (step !== '' && old !== undefined && old === procedure.criticalStep) critical = String(steps.length)
  }
  const number = await terminal.line('critical step: ', critical)
  return number === undefined
    ? undefined
    : { name: name.trim() || undefined, steps, criticalStep: steps[Number(number) - 1] }
}
