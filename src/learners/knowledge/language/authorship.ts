// Tells the writer's own words from prose that a script sent, or that they pasted. Logs and code are told by their
// lines, in `markdown.ts`.

import { OWN_RULES } from './genre.js'
import { pattern } from './lexicon.js'
import type { Line } from './markdown.js'
import { asciiLowerCase } from './phrase.js'

const ROLE = pattern`assistant|agent|sub-?agent|teammate|worker|orchestrator|engineer|developer|programmer|architect|reviewer|expert
  |specialist|auditor|maintainer|designer|translator|critic|consultant|analyst|researcher|writer|editor|planner|tester|judge|classifier|generator|summari[sz]er|bot|model|ai`

/** What follows such a line is the plan for one task, a model's summary, a program's prompt or an issue. */
const FOREIGN_OPENING = pattern`^(?:#{1,3} (?:\w+ )?plan\b
  |(?:please )?(?:implement|execute|follow|here(?:'s| is)) (?:the|this|my) (?:following |approved )?plan\b
  |(?:execute|run) the (?:\S+ ){1,3}(?:workflow|skill|playbook) (?:for|on|with)\b
  |this session is being continued|(?:\d\. )?\W{0,4}primary request and intent|another language model started
  |(?:you are|you're|act as) (?:[\w-]+, )?(?:an?|the) (?:[\w/+#.-]+,? ){0,5}${ROLE}\b|you are (?:tasked|(?:re)?(?:viewing|searching)|implementing|auditing|acting as|operating (?:in|as))\b
  |you(?: have|'ve) been (?:assigned|spawned|given (?:a|the following) task)|your (?:task|role|mission|assignment) is\b
  |\W{0,4}(?:your task|task id|steps to reproduce|(?:expected|actual) behaviou?r|describe the bug|(?:acceptance|success) criteria)\W{0,3}(?::|$)
  |base directory for this skill|# \S+\.md instructions|(?:new )?message from (?:the )?(?:[\w-]+ )?(?:${ROLE}|lead)\b
  |operation stopped by hook|\w+ hook (?:feedback|error)|caveat: the messages below)`

/** Only a template or a review bot's report has these, wherever they stand in it. */
const TEMPLATE_MARK = pattern`^(?:ARGUMENTS|allowed-tools|argument-hint): |^<(?:objective|process|role|task|instructions|command-(?:name|message))>
  |^\W{0,4}(?:(?:High|Medium|Low|Critical) Severity|Potential issue)\W{0,4}$`
const HEADING = /^#{1,3} \S/
/** Nobody types so long a document, with a title and sections, as a message. */
const DOCUMENT = { headings: 3, chars: 1000 }

const PASTED = pattern`feedback|reviews?|comments?|findings?|output|errors?|failures?|logs?|warnings?|response|reply|issue|ticket
  |transcript|report|summary|results?|e-?mail|thread|experience`
const INTRODUCES = pattern`(?:\b(?:got|getting|received|seeing|this|these|the following|additional|here(?:'s| is| are)(?! my| some| our)) (?:[\w'-]+ ){0,3}${PASTED}\b
  |\b(?:${PASTED}|(?:got|here'?s) (?:this|one)) (?:from|by) (?!me\b)|\bhere(?:'s| is) what (?:i (?:got|have|had|see)|(?!i |we )\w+ \w+))(?:(?!\. |never|always|don'?t)[^:\n]){0,90}:(?=\s|")
  |\b(?<!so it |\bi |\bwe |\bi just |\bi already )(?:said|says|wrote|replied|suggested|commented|reported):(?=\s)`
/** An agent's terminal draws these. */
const COPIED_MARK = /[⏺⎿❯]/
/** After a paste, only a last paragraph that opens like this is surely the writer's again. */
const ADDRESSES_AGENT = pattern`^(?:(?:and|also|so|btw|please),? )*(?:never|always|don'?t|do not|stop|from now on|going forward|remember|next time
  |why (?:did|do|are) you|(?:can|could) you|i (?:told|said|want|think)|we (?:never|always|don't))\b`

/** The lines, less those that a script sent or that continue a paste. The line in which a paste starts is cut there. */
export function ownLines(lines: readonly Line[]): Line[] {
  if (isTemplate(lines)) return []
  const opening = lines.findIndex(
    ({ origin, text }) => origin === 'prose' && FOREIGN_OPENING.test(asciiLowerCase(text).trim()),
  )
  return withoutPaste(opening < 0 ? lines : lines.slice(0, opening))
}

function isTemplate(lines: readonly Line[]): boolean {
  if (lines.some(({ origin, text }) => origin !== 'fenced' && TEMPLATE_MARK.test(text))) return true
  const prose = lines.filter(({ origin, text }) => origin === 'prose' && text)
  const title = prose[0]?.text ?? ''
  return (
    HEADING.test(title) &&
    !OWN_RULES.test(title) &&
    prose.filter(({ text }) => HEADING.test(text)).length >= DOCUMENT.headings &&
    (lines.at(-1)?.end ?? 0) > DOCUMENT.chars
  )
}

function withoutPaste(lines: readonly Line[]): Line[] {
  for (const [at, line] of lines.entries()) {
    const length = ownLength(line, lines, at)
    if (length === undefined) continue
    const last = lines.findLastIndex(({ text }, index) => text !== '' && !lines[index - 1]?.text)
    const hasPasteBefore = length < line.text.length || lines.slice(at + 1, last).some(({ text }) => text)
    const resumes = last > at && hasPasteBefore && ADDRESSES_AGENT.test(asciiLowerCase(lines[last]?.text ?? ''))
    const own = { ...line, text: line.text.slice(0, length), end: line.start + length }
    return [...lines.slice(0, at), own, ...(resumes ? lines.slice(last - 1) : [])]
  }
  return [...lines]
}

/** How much of a line comes before pasted prose, if a paste starts in it or right after it. */
function ownLength({ origin, text }: Line, lines: readonly Line[], at: number): number | undefined {
  if (origin === 'fenced') return undefined
  const said = asciiLowerCase(text)
  const intro = origin === 'prose' ? INTRODUCES.exec(said.concat(' ')) : null
  if (!intro) return COPIED_MARK.exec(said)?.index
  const end = intro.index + intro[0].length
  // The end of a fence, a quotation or a log is known, and what follows it is the writer's.
  const next = lines.slice(at + 1, at + 4).find((line) => line.text)
  const isDelimited = end >= text.length && next?.origin !== 'prose' && !next?.text.startsWith('"""')
  return isDelimited ? undefined : end
}
