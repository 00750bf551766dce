// Where the two kinds of rule disagree: an instruction tells the agent to do what a learned rule says keeps failing.

import { join, posix } from 'node:path'
import { expandBinding, listOf } from '../calls/bindings/expand.js'
import { parseCall } from '../calls/parse.js'
import type { Part } from '../calls/part.js'
import { tidyPath } from '../calls/paths.js'
import type { Binding } from '../events/bindings.js'
import { orUndefined } from '../events/errors.js'
import { coverageOf } from '../events/instructions/coverage.js'
import type { Instructions } from '../events/instructions/instructions.js'
import { quoteFinder } from '../events/instructions/quotes.js'
import { isThisMachine } from '../events/machine.js'
import { redact } from '../events/redaction/redact.js'
import { findRepository } from '../events/repository.js'
import { RULES_FILE } from '../learners/enforcement/file/format.js'
import { decodeRules, findRulesFile, readRulesBytes } from '../learners/enforcement/file/read.js'
import type { VerdictClass } from '../learners/failures/classify/causes.js'
import { probeHere } from '../learners/failures/probe.js'
import type { RuleView } from '../learners/failures/review/views.js'
import { ruleId } from '../learners/failures/rules/rule.js'
import type { Advised } from '../learners/knowledge/grammar/advised.js'
import type { KnownItem } from '../learners/knowledge/items.js'
import { isWritten } from '../learners/knowledge/sources.js'
import type { Memory } from './memory.js'

/** Words that tell the agent to do something. Those of a conversation have no file. */
export interface InstructionPlace {
  quote: string
  file?: string
  line?: number
  /** The item or the entry of the rules file that has them, if one does. */
  id?: string
}

export interface Contradiction {
  /** What keeps failing, with its count and its fix. */
  rule: RuleView
  instructions: InstructionPlace[]
}

export interface ContradictionOptions {
  /** Instruction files in which to look for commands and paths too. They are not stored or sent anywhere. */
  files?: readonly Instructions[]
  /** A folder of the checkout. By default the process's. */
  cwd?: string
}

/** Something that an instruction asks for, from a folder of the checkout. */
interface Wanted extends Pick<Advised, 'kind' | 'text' | 'after'> {
  folder: string
  place: InstructionPlace
}

/** The call cannot work as it is written. A step that was left out, or a test that fails, is no fault of the instruction. */
const UNWORKABLE: readonly VerdictClass[] = ['missing', 'usage', 'permission']
const PLACEHOLDER = /<[\w -]+>/g

/** The instructions that ask for what an active learned rule says will fail, the most frequent failure first. */
export async function findContradictions(
  memory: Memory,
  { files = [], cwd = process.cwd() }: ContradictionOptions = {},
): Promise<Contradiction[]> {
  const failing = (await memory.rules({ status: 'active' })).filter((rule) => UNWORKABLE.includes(rule.class))
  if (failing.length === 0) return []
  const top = findRepository(cwd)?.root ?? cwd
  const items = [
    ...(await memory.knowledge({ status: 'active' })),
    ...(await memory.knowledge({ status: 'candidate' })),
  ]
  const wanted = [
    ...(await Promise.all(files.map(wantedByFile))).flat(),
    ...items.flatMap((item) => wantedByItem(item, files)),
    ...(await wantedByRulesFile(top)),
  ]
  const places = new Map<RuleView, InstructionPlace[]>()
  for (const each of wanted) {
    const rule = findFailing(each, failing, top)
    if (!rule) continue
    const known = places.get(rule) ?? []
    const same = known.find((place) => isSamePlace(place, each.place))
    if (same) same.id ??= each.place.id
    else places.set(rule, [...known, { ...each.place, quote: redact(each.place.quote) }])
  }
  return failing.flatMap((rule) => (places.has(rule) ? { rule, instructions: places.get(rule) ?? [] } : []))
}

async function wantedByFile({ file, text, covers = [coverageOf(file, text)] }: Instructions): Promise<Wanted[]> {
  // The parsers are slow to load, and few programs that import the package need them.
  const { findAdvised } = await import('../learners/knowledge/grammar/advised.js')
  // A file that is nested too deeply to parse has no items either.
  const advised = orUndefined(() => findAdvised(text)) ?? []
  return advised.flatMap(({ line, quote, ...thing }) =>
    covers.map(({ folder = '.' }) => ({ ...thing, folder, place: { quote, file, line } })),
  )
}

function wantedByItem(item: KnownItem, files: readonly Instructions[]): Wanted[] {
  if (item.inRulesFile) return []
  const present = item.evidence.filter(({ goneAt }) => !goneAt)
  return wantedByBindings(item.bindings ?? []).flatMap((thing) => {
    const evidence = present.find(({ quote }) => quote.includes(thing.text)) ?? present[0]
    if (!evidence || !isWritten(evidence)) return { ...thing, place: { quote: item.text, id: item.id } }
    // The file may have been mended since it was read.
    const { file, quote } = evidence
    const now = files.find((each) => each.file === file)
    const line = now ? quoteFinder(now.text)(quote) : evidence.line
    return now && line === undefined ? [] : { ...thing, place: { quote, file, line, id: item.id } }
  })
}

async function wantedByRulesFile(top: string): Promise<Wanted[]> {
  const path = findRulesFile(top)
  const text = path && orUndefined(() => decodeRules(readRulesBytes(path)))
  if (!text) return []
  const { entries } = await (await import('../learners/enforcement/file/parse.js')).parseRulesFile(text)
  return entries.flatMap(({ id, quote, quoteLine: line, bindings }) =>
    wantedByBindings(bindings).map((thing) => ({ ...thing, place: { quote, file: RULES_FILE, line, id } })),
  )
}

/** What a hold would tell the agent to do. Of a step's alternatives, that is the first. */
function wantedByBindings(bindings: readonly Binding[]): Omit<Wanted, 'place'>[] {
  return bindings.map(expandBinding).flatMap(({ instead, passed, done, within }) =>
    [{ run: instead }, ...passed, ...done].flatMap((step: Partial<(typeof passed)[number]>) => {
      const [command, path, place] = [step.run, step.read, step.in].map((values) => listOf(values)[0])
      const text = command ?? path
      const folder = place ?? /^([^*?[{!]+)\/\*\*$/.exec(within[0] ?? '')?.[1] ?? '.'
      return text === undefined
        ? []
        : { kind: command ? 'command' : 'path', text, after: [], folder: command ? folder : '.' }
    }),
  )
}

/** The rule about a part that the wanted call cannot do without, unless this machine shows that it is there after all. */
function findFailing(wanted: Wanted, failing: readonly RuleView[], top: string): RuleView | undefined {
  const named = failing.filter(
    ({ culprit }) => culprit.kind === 'call' || wanted.text.includes(posix.basename(culprit.name)),
  )
  if (named.length === 0) return undefined
  const parts = neededParts(wanted, top).filter(({ unsure, generated }) => !unsure && !generated)
  const isThere = ({ probe }: Part): boolean => probe !== undefined && probeHere([probe])[0]?.present === true
  return named.find((rule) => parts.some((part) => isAbout(rule, part) && !(rule.class === 'missing' && isThere(part))))
}

function neededParts({ kind, text, after, folder }: Wanted, top: string): Part[] {
  const paths = { cwd: tidyPath(join(top, folder)), checkouts: [tidyPath(top)] }
  if (kind === 'path')
    return parseCall({ tool: 'Read', input: { file_path: text } }, paths).steps.flatMap(({ parts }) =>
      parts.filter((part) => part.kind === 'path'),
    )
  const parse = (lines: string[]): ReturnType<typeof parseCall> =>
    parseCall({ tool: 'Bash', input: { command: lines.join('\n').replace(PLACEHOLDER, '"$VALUE"') } }, paths)
  const { steps, exact } = parse([...after, text])
  const own = steps.slice(after.length > 0 ? parse(after).steps.length : 0)
  // In `a || b`, the first may fail.
  return text.includes('||') ? [] : [exact, ...own.flatMap(({ parts }) => parts)]
}

/** A rule's id is made from its part, which a view does not show. A rule about another machine is not about this one. */
function isAbout({ id, scope, machine }: RuleView, part: Part): boolean {
  return id === ruleId(scope, { part }) || (isThisMachine(machine) && id === ruleId(scope, { part }, machine))
}

/** A sentence is found both in its file and as an item, whose quote may begin some lines earlier. */
function isSamePlace(known: InstructionPlace, other: InstructionPlace): boolean {
  if (known.file === other.file && known.line === other.line) return known.file !== undefined || known.id === other.id
  const words = ({ quote }: InstructionPlace): string => quote.replace(/[\s*_]+/g, '')
  return other.id !== undefined && known.file === other.file && words(other).includes(words(known))
}
