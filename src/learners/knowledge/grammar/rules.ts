// The grammar's entry: finds the rules in the sentences of one file or one turn, and gives each its bindings.
// A rule that has a condition or a purpose which is not understood gets none, because its holds would often be wrong.

import { MAX_BINDINGS } from '../../../calls/bindings/accept.js'
import type { Binding } from '../../../events/bindings.js'
import { THAT_FILE } from '../language/lexicon.js'
import { isQuestion } from '../language/mood.js'
import { normalised, type Phrase, type Range } from '../language/phrase.js'
import { isLeadIn, parseTurn, type Sentence } from '../language/sentences.js'
import { MAX_STEPS } from '../limits.js'
import { readBans } from '../multilingual/bans.js'
import { type Clause, splitClauses } from './clauses.js'
import { COMMIT } from './git.js'
import { type Frame, withoutMoment } from './labels.js'
import { commandsOf, isRunnable, type Name } from './names.js'
import { type CodePassage, codePassages, sentenceText } from './passages.js'
import { hasName, unique } from './phrases.js'
import { isCheck, joinSteps } from './productions/moments.js'
import { checkRunBy } from './programs.js'
import { type Project, readProject } from './project.js'
import { readSentence, type Surroundings } from './sentence.js'
import { toTemplate } from './tokens.js'

/** Words that say something about calls. */
export interface Rule {
  /** The sentence that states it, or that the line of code which states it is under. */
  sentence: Sentence
  /** Whether the sentence states it, rather than a comment in the code. */
  isStated: boolean
  /** It reads well alone, without its lead-in. */
  text: string
  /** Where its words are, with any code and any neighbouring sentence that it needs. */
  range: Range
  /** The heading or lead-in that its meaning depends on. */
  lead?: Phrase
  bindings: Binding[]
}

/** The command that a sentence is a reply to: what `that` stands for, and whose flags are meant. */
export type Referent = (sentence: Sentence) => string | undefined

const WORKFLOW =
  /^(?:(?:git|dev|development|contribution|commit|standard|general|pr) )?(?:workflow|process|loop)$|^making changes$/
/** In an example of what not to do, these are only the commands around the fault. */
const EVERYDAY = /^git (?:add|commit|push|pull|checkout|status)(?: \w[\w/.-]*)*$/
const POINTS_TO_CODE = /\bthe following (?:commands?|checks)\b|\b(?:commands?|checks) below\b/
const NO_FRAME: Frame = { setting: {} }

/** What some words mean for calls: "use pnpm, not npm", "never edit `dist/`", "run `make lint` before committing". */
export function extractBindings(text: string): Binding[] {
  const sentences = parseTurn({ text, session: '', turn: 0 })
  return unique([...readRules(sentences), ...readBans(sentences, bindEnglish)].flatMap((rule) => rule.bindings))
}

export function bindEnglish(text: string): Binding[] {
  return readRules(parseTurn({ text, session: '', turn: 0 })).flatMap((rule) => rule.bindings)
}

/** `file` gives the path that `that file` stands for. */
export function readRules(sentences: readonly Sentence[], referent?: Referent, file?: Referent): Rule[] {
  let project: Project | undefined
  const reader: Reader = {
    referent,
    file,
    frames: new Map(),
    project: () => (project ??= readProject(sentences.flatMap(passagesOf))),
  }
  const blocks = new Map<Sentence['block'], Sentence[]>()
  for (const sentence of sentences) blocks.get(sentence.block)?.push(sentence) ?? blocks.set(sentence.block, [sentence])
  const all = [...blocks.values()]
  return all.flatMap((block, at) => {
    const rules = readBlock(block, reader)
    return rules.length === 0 && comesBeforeCommit(all, at) ? readWorkflowStep(block, reader) : rules
  })
}

interface Reader {
  referent?: Referent
  file?: Referent
  /** What each sentence passes on to those that it leads, and the sentence that its negation or moment comes from. */
  frames: Map<Phrase, Inherited>
  project: () => Project
}

interface Inherited {
  frame: Frame
  lead?: Phrase
}

/** Whether a block is a numbered step of the everyday workflow, and a later step of it is the commit. */
function comesBeforeCommit(blocks: readonly Sentence[][], at: number): boolean {
  const { block, lead } = blocks[at]?.[0] ?? {}
  if (block?.number === undefined || !WORKFLOW.test(lead?.cut().norm ?? '')) return false
  const later = blocks.slice(at + 1, at + MAX_STEPS).flatMap(([first]) => (first?.lead === lead ? (first ?? []) : []))
  return later.some(({ phrase }) => /^(?:commit|`git commit)\b/i.test(phrase.text))
}

/** Of a workflow's steps, only the checks are owed before every commit. */
function readWorkflowStep(block: readonly Sentence[], reader: Reader): Rule[] {
  const lead = block[0]?.lead as Phrase
  const frames = new Map([[lead, { frame: { setting: { before: [COMMIT] } }, lead }]])
  return readBlock(block, { ...reader, frames }).flatMap((rule) => {
    const bindings = rule.bindings.filter((binding) => binding.type === 'order' && checkRunBy(binding.first))
    return bindings.length > 0 ? { ...rule, bindings } : []
  })
}

function passagesOf(sentence: Sentence): string[] {
  const isLast = sentence.phrase.end >= (sentence.block.runs.at(-1)?.at(-1)?.start ?? 0)
  return [sentenceText(sentence), ...(isLast ? codePassages(sentence).map(({ text }) => text) : [])]
}

function readBlock(sentences: readonly Sentence[], reader: Reader): Rule[] {
  const names: Name[] = []
  const parsed = sentences.map((sentence) => {
    const text = wordingOf(sentence, reader)
    return isQuestion(normalised(text)) ? [] : splitClauses(toTemplate(text, names), names)
  })
  const named = unique(names.filter(isRunnable).flatMap(({ text }) => commandsOf(text).map((each) => each.text)))
  const shared = { names, project: reader.project, discussed: named }
  const aboutCode = sentences.findLast(({ phrase }) => POINTS_TO_CODE.test(phrase.norm)) ?? sentences.at(-1)
  let topic: string | undefined
  let announced: Inherited | undefined
  return sentences.flatMap((sentence, at) => {
    const referent = reader.referent?.(sentence)
    topic ??= referent && toTemplate(`\`${referent}\``, names)
    const { frame, lead } = announced ?? inheritedFrame(sentence, at, reader)
    const discussed = referent && sentence.context.refused ? [withoutArguments(referent)] : named
    const around = { ...shared, frame, topic, discussed, previous: parsed[at - 1]?.at(-1), next: parsed[at + 1]?.[0] }
    const clauses = parsed[at] as Clause[]
    const reading = readSentence(clauses, around)
    topic = reading.topic
    const isOwn = meaningOf(reading.frame) !== meaningOf(frame)
    const isComplete = reading.bindings.some(isCheck) && !isLeadIn(sentence.phrase)
    const passed = {
      frame: isComplete ? afterRule(reading.frame) : reading.frame,
      lead: isOwn ? sentence.phrase : lead,
    }
    reader.frames.set(sentence.phrase, passed)
    // `Before committing, run all checks.` leaves it to the next sentence to name them.
    announced = passed.frame.setting.before && !clauses.some(({ core }) => hasName(core)) ? passed : undefined

    const quoted = sentences.slice(at - Number(reading.usesPrevious), at + 1 + Number(reading.usesNext))
    const rule: Rule = {
      sentence,
      isStated: true,
      text: quoted.map(sentenceText).join(' '),
      range: { start: quoted[0]?.phrase.start ?? 0, end: quoted.at(-1)?.phrase.end ?? 0 },
      bindings: reading.bindings,
    }
    const rules =
      sentence === aboutCode ? withCode(rule, { ...shared, frame: codeFrame(sentence, frame, reading.frame) }) : [rule]
    const bound = rules.flatMap((each) =>
      each.bindings.length > 0 ? { ...each, bindings: each.bindings.slice(0, MAX_BINDINGS) } : [],
    )
    const needsLead = lead && bound.length > 0 && meaningOf(frame) !== ''
    return needsLead && !isSame(readSentence(clauses, { ...around, frame: NO_FRAME }).bindings, rule.bindings)
      ? bound.map((each) => ({ ...each, lead }))
      : bound
  })
}

/** The words to parse: in a turn, the plain wording, with the file that it points at. */
function wordingOf(sentence: Sentence, { file }: Reader): string {
  if (!sentence.plain || sentence.block.kind === 'row') return sentenceText(sentence)
  const path = file?.(sentence)
  return path ? sentence.plain.text.replace(THAT_FILE, () => `\`${path}\``) : sentence.plain.text
}

function inheritedFrame({ lead, block }: Sentence, at: number, { frames }: Reader): Inherited {
  const inherited = frames.get(lead as Phrase) ?? { frame: NO_FRAME }
  const { frame } = inherited
  // A list's negation is for the first sentence of each item.
  if (at === 0 && (block.kind === 'item' || block.kind === 'row')) return inherited
  const setting = at > 0 && block.kind === 'item' ? withoutMoment(frame.setting) : frame.setting
  return { ...inherited, frame: { ...frame, setting, prefix: undefined, mistakes: false } }
}

/** A sentence passes its own moment or negation on to the code under it only if it announces that code. */
function codeFrame({ block, phrase }: Sentence, inherited: Frame, own: Frame): Frame {
  const addsNothing = own.setting.before === inherited.setting.before && !own.prefix && !own.setting.changes
  const announces = block.kind === 'heading' || isLeadIn(phrase) || POINTS_TO_CODE.test(phrase.norm)
  return announces || addsNothing ? own : afterRule(own)
}

/** What is under a rule that is complete in itself explains it, and is not more of the same. */
function afterRule(frame: Frame): Frame {
  return { ...frame, prefix: undefined, setting: withoutMoment(frame.setting) }
}

function withoutArguments(command: string): string {
  return /^[\w-]+(?: \w[\w-]*(?= |$))?/.exec(command)?.[0] ?? command
}

/** The rule with the commands under it that it is about, and then the rules that comments in the code state. */
function withCode(rule: Rule, around: Omit<Surroundings, 'topic'>): Rule[] {
  const read = ({ text }: CodePassage, frame: Frame): Binding[] => {
    const names: Name[] = []
    return readSentence(splitClauses(toTemplate(text, names), names), { ...around, names, frame, discussed: [] })
      .bindings
  }
  const own: Rule[] = []
  const listed: string[] = []
  for (const passage of codePassages(rule.sentence)) {
    const bindings = read(passage, around.frame).filter(isCheck)
    if (bindings.length === 0 || (around.frame.prefix === 'never' && EVERYDAY.test(passage.command))) continue
    if (isSame(bindings, read(passage, NO_FRAME))) {
      own.push({ sentence: rule.sentence, isStated: false, text: passage.text, range: passage, bindings })
      continue
    }
    listed.push(`\`${passage.command}\``)
    rule.bindings = joinSteps([...rule.bindings.filter(isCheck), ...bindings])
    rule.range.end = passage.end
  }
  if (listed.length > 0) rule.text = `${rule.text.replace(/[.:]$/, '')}: ${listed.join(', ')}`
  return [rule, ...own]
}

/** The part of a frame that changes what the words under it demand. */
function meaningOf({ prefix, mistakes, subject, setting }: Frame): string {
  const { before, during, changes, asked, within } = setting
  const parts = [prefix, mistakes || undefined, subject, before, during, changes, asked, within]
  return parts.some((part) => part !== undefined) ? JSON.stringify(parts) : ''
}

function isSame(some: readonly Binding[], others: readonly Binding[]): boolean {
  return JSON.stringify(some) === JSON.stringify(others)
}
