// Words each finding of a scan as a few lines.

import { describeBinding } from '../../../calls/bindings/describe.js'
import { listOf, toCheckBinding } from '../../../calls/bindings/expand.js'
import type { RecurringFailure } from '../../../evaluation/scan/failures.js'
import type { BrokenRule, RepeatedRequest } from '../../../evaluation/scan/findings.js'
import type { Scan } from '../../../evaluation/scan/scan.js'
import type { Binding, CheckBinding } from '../../../events/bindings.js'
import type { RuleView } from '../../../learners/failures/review/views.js'
import type { KnownItem } from '../../../learners/knowledge/items.js'
import { isWritten } from '../../../learners/knowledge/sources.js'
import type { Contradiction } from '../../../memory/contradictions.js'
import { shortFix } from '../../failures/rules.js'
import { placeOf } from '../../knowledge/place.js'
import { wrap } from '../../output/layout.js'
import { count, dim, green, plain, yellow } from '../../output/style.js'

export interface Row {
  times: number
  lines: string[]
  /** Set if the row shows all that accepting would do, and nothing about it calls for a closer look. */
  acceptable?: KnownItem
}

export interface Section {
  title: string
  /** The most telling first. */
  rows: Row[]
}

type Effect = Omit<Row, 'times'>

const MAX_TEXT_LINES = 2
const MAX_EFFECT_LINES = 3
/** What was said in only two sessions may be chance, and is left to a review. */
const MIN_SESSIONS_TO_OFFER = 3
const TOO_BROAD = 'Hardly ever kept, so it is probably too broad. Narrow it in a review.'
const UNWORKABLE = 'What it asks for keeps failing. Fix that before you accept it.'

/** The sections in the order of the screen, with rows that are at most `width` wide. */
export function sectionsOf({ project, broken, repeated, contradictions, failures }: Scan, width: number): Section[] {
  const contradicted = contradictions.flatMap(({ instructions }) => instructions.flatMap(({ id }) => id ?? []))
  const write = new RowWriter(width, project === undefined, contradicted)
  return [
    { title: 'Written rules that your agent broke most', rows: broken.map((each) => write.broken(each)) },
    { title: 'What you keep having to say', rows: repeated.map((each) => write.repeated(each)) },
    { title: 'Instructions that ask for what keeps failing', rows: contradictions.map((each) => write.clash(each)) },
    { title: 'Failures that keep coming back', rows: failures.map((each) => write.failure(each)) },
  ]
}

class RowWriter {
  constructor(
    private readonly width: number,
    private readonly namesProjects: boolean,
    /** The ids of the items that ask for what keeps failing. */
    private readonly contradicted: readonly string[],
  ) {}

  broken({ text, broken, cameUp, sessions, skipped, since, tooBroad, file, line, candidate }: BrokenRule): Row {
    const steps = skipped.map(({ step, times }) => `${step} ${times.toLocaleString('en')}×`)
    const record = `broken ${broken.toLocaleString('en')} of ${count(cameUp, 'time')}, in ${count(sessions, 'session')}`
    const facts = [
      placeOf({ file, line }),
      record,
      !since && 'perhaps before it was written',
      steps.length > 1 && `skipped ${steps.join(', ')}`,
    ]
    const effect = tooBroad ? this.warning(TOO_BROAD) : this.effect(candidate)
    const lines = [...this.lines(text, MAX_TEXT_LINES), ...this.facts(facts), ...effect.lines]
    return { ...effect, times: broken, lines }
  }

  repeated({ times, sessions, candidate, backtest }: RepeatedRequest): Row {
    const effect = backtest?.tooBroad ? this.warning(TOO_BROAD) : this.effect(candidate)
    const lines = [...this.withSessions(candidate.text, { ...candidate, sessions }), ...effect.lines]
    // The same request in two projects has one id, so an id would not say which is meant.
    const isOffered = backtest !== undefined && !this.namesProjects && sessions >= MIN_SESSIONS_TO_OFFER
    return { times, lines, acceptable: isOffered ? effect.acceptable : undefined }
  }

  clash({ rule, instructions }: Contradiction): Row {
    const [first] = instructions
    const asked = first ? this.lines(`${placeOf(first) || 'You said'}: ${first.quote}`, MAX_TEXT_LINES) : []
    return { times: rule.failures, lines: [...asked, ...this.failure({ rule }).lines] }
  }

  failure({ rule, repair, namedAt }: RecurringFailure): Row {
    const advice = [
      rule.fix ? `fix: ${shortFix(rule.fix)}` : !namedAt && repair,
      namedAt && `${placeOf(namedAt)} still names \`${namedAt.name}\`.`,
    ]
    const lines = advice.flatMap((each) => this.lines(each || '').map(green))
    return { times: rule.failures, lines: [...this.withSessions(rule.claim, rule), ...lines] }
  }

  private effect(candidate: KnownItem | undefined): Effect {
    if (!candidate) return { lines: [green('In force already.')] }
    if (this.contradicted.includes(candidate.id)) return this.warning(UNWORKABLE)
    if (candidate.kind === 'procedure') return { lines: this.facts(['A procedure, whose steps a review shows.']) }
    if (!candidate.bindings?.length) return { lines: this.facts([whereToWrite(candidate)]) }
    const all = joinSteps(candidate.bindings).flatMap((each) => this.lines(`→ ${describeBinding(each)}`, Infinity))
    if (all.length > MAX_EFFECT_LINES) return { lines: [...all.slice(0, 1), dim('… and more, which a review shows')] }
    const isPlain = !candidate.conflicts && !candidate.untrusted
    return { lines: all, acceptable: isPlain ? candidate : undefined }
  }

  private warning(text: string): Effect {
    return { lines: this.lines(text, MAX_TEXT_LINES).map(yellow) }
  }

  private withSessions(text: string, { sessions, scope }: Pick<RuleView, 'sessions' | 'scope'>): string[] {
    const note = plain(`(${count(sessions, 'session')}${this.namesProjects ? ` of ${scope}` : ''})`)
    const lines = this.lines(text, MAX_TEXT_LINES)
    const fits = this.lines(`${lines.at(-1)} ${note}`, Infinity).length === 1
    return fits ? lines.with(-1, `${lines.at(-1)} ${dim(note)}`) : [...lines, ...this.facts([note])]
  }

  /** As many on each line as fit. */
  private facts(given: (string | false)[]): string[] {
    const groups: string[] = []
    for (const fact of given.flatMap((each) => each || [])) {
      const joined = `${groups.at(-1)} · ${fact}`
      if (groups.length > 0 && this.lines(joined, Infinity).length === 1) groups.splice(-1, 1, joined)
      else groups.push(fact)
    }
    return groups.flatMap((group) => this.lines(group, MAX_TEXT_LINES)).map(dim)
  }

  private lines(text: string, most = 1): string[] {
    return wrap(plain(text), this.width, most)
  }
}

/** For words that no hook can check, which the agent should at least be given in every session. */
function whereToWrite({ evidence }: KnownItem): string {
  const written = evidence.find((each) => isWritten(each) && !each.goneAt)
  return `No hook checks it. ${written ? `${placeOf(written)} says it already.` : 'Add it to your instruction file.'}`
}

/** Bindings that differ only in the step that must have passed, as one, which takes fewer words. */
function joinSteps(bindings: readonly Binding[]): Binding[] {
  const joined = new Map<string, Binding>()
  for (const binding of bindings) {
    const { passed, ...rest } = toCheckBinding(binding)
    const key = JSON.stringify(passed ? [rest] : binding)
    const earlier = listOf((joined.get(key) as CheckBinding | undefined)?.passed)
    joined.set(key, passed ? { ...rest, passed: [...earlier, ...listOf(passed)] } : binding)
  }
  return [...joined.values()]
}
