// The commands that an instruction file tells an agent to run, and the paths that it sends it to, whether or not a binding
// could enforce that. Whatever is said with any doubt, condition or negation is left out.

import { parseInstructionFile } from '../language/instruction-file.js'
import { pattern } from '../language/lexicon.js'
import type { Phrase, Range } from '../language/phrase.js'
import type { Sentence } from '../language/sentences.js'
import { classify, isRunnable } from './names.js'
import { mayBeProgram } from './programs.js'

export interface Advised {
  kind: 'command' | 'path'
  text: string
  /** The earlier lines of its code block, which may change the folder or install something. */
  after: string[]
  line: number
  /** Its sentence, or its line of code. */
  quote: string
}

const SPAN = /`[^`]{1,400}`/g
/** What is advised against, beside what is advised: `, not N1`. */
const CONTRAST = /\b(?:instead of|rather than|in place of|over|not|never) `x+`(?:(?:,| or|\/) ?`x+`)*/g
const DOUBT = pattern`n['’]t\b|[❌✗✘?]|\bor \x60|\x60,? \(?or\b|\b(?:no|not|never|cannot|avoid\w*|without|if|unless|optional\w*|only|may|might
  |bad|wrong|incorrect|forbidden|banned|prohibited|disallowed|deprecated|legacy|obsolete|old|formerly|previously|used to|removed|replac\w+
  |broken|fails?|missing|unavailable|anti-?patterns?|mistakes?|pitfalls?|examples?|e\.g|such as|planned|todo|windows|macos|linux|ci|container|docker|server)\b`
/** The words name a folder that the command or the path may start from. */
const ELSEWHERE =
  /\b(?:in|from|inside|under|within|cd(?: into| to)?) (?:the )?(?:`x+`|[\w.-]+(?:\/| (?:folder|directory|package)\b))|^[^`]*\w\//
const RUNS = /\b(?:run|runs|running|execute|use|using|call|with|via)(?: the)?:? $|\bprefer $/
const READS =
  /\b(?:read|see|consult|check|follow|review|refer to|look at|(?:is|are|lives?|documented|defined|described) (?:in|at))(?: the)?:? $/
const THEN = /`,? (?:and |then |and then )?$/
/** The titles under which a bare command is one to run. A title in another language could be a ban. */
const ABOUT_COMMANDS =
  /\b(?:run|commands?|scripts?|build|test|lint|format|check|develop|set ?up|usage|workflow|start|commit)/
const SHELL = /^(?:bash|sh|shell|zsh|console)$/
const MAX_BLOCK_LINES = 60

export function findAdvised(text: string): Advised[] {
  const sentences = parseInstructionFile({ text, session: '', turn: 0 })
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length
  const blocks = new Map<Sentence['block'], Sentence>(sentences.map((sentence) => [sentence.block, sentence]))
  const found = [...sentences.flatMap(inSentence), ...[...blocks.values()].flatMap((last) => inCodeAfter(last, text))]
  return found.map(({ start, ...advised }) => ({ ...advised, line: lineAt(start) }))
}

type Found = Omit<Advised, 'line'> & Pick<Range, 'start'>

function inSentence(sentence: Sentence): Found[] {
  const { phrase, clauses } = sentence
  const words = phrase.norm.replace(CONTRAST, (contrast) => ' '.repeat(contrast.length))
  if (sentence.block.kind === 'heading' || isInDoubt(sentence) || DOUBT.test(words)) return []
  const found: Found[] = []
  for (const { 0: masked, index } of words.matchAll(SPAN)) {
    const span = phrase.slice(index + 1, index + masked.length - 1)
    const name = classify(span.text)
    const before = words.slice(0, index)
    const clause = clauses.find((each) => each.phrase.containsStartOf(span))
    const isListed = clause?.phrase.norm === masked && isAboutCommands(sentence) && !DOUBT.test(clause.column ?? '')
    const goesOn = THEN.test(before) ? found.at(-1)?.kind : undefined
    // A lone word may as well be a field or a variable.
    const isCommand = isRunnable(name) || mayBeProgram(name.text) || (name.kind === 'word' && /\brun $/.test(before))
    const isRun = isCommand && (RUNS.test(before) || goesOn === 'command' || isListed)
    const isRead = name.kind === 'path' && (READS.test(before) || goesOn === 'path')
    const others = `${before.replace(READS, '')} ${words.slice(index + masked.length)}`
    if ((isRun || isRead) && !ELSEWHERE.test(others))
      found.push({
        kind: isRun ? 'command' : 'path',
        text: name.text,
        after: [],
        start: span.start,
        quote: phrase.text,
      })
  }
  return found
}

function inCodeAfter(last: Sentence, text: string): Found[] {
  const { code, language } = last.block
  const isShell = language === undefined ? isAboutCommands(last) : SHELL.test(language)
  const isIntroduced = isAboutCommands(last) && ![DOUBT, ELSEWHERE].some((wording) => wording.test(last.phrase.norm))
  if (!isShell || !isIntroduced || isInDoubt(last)) return []
  const lines = code.slice(0, MAX_BLOCK_LINES).map(({ start, end }) => ({ start, quote: text.slice(start, end) }))
  // From a comment that warns, or a construct that spans lines, the block is no longer a plain list of commands.
  const end = lines.findIndex(
    ({ quote }) =>
      DOUBT.test(/(?:^|\s)#.*/.exec(quote.toLowerCase())?.[0] ?? '') || /<<|\\$|^(?:if|for|while|case) /.test(quote),
  )
  const plain = end < 0 ? lines : lines.slice(0, end)
  const commands = plain.map(({ quote }) => quote.replace(/^\$ /, ''))
  return plain.map((line, at) => ({ ...line, kind: 'command', text: commands[at] ?? '', after: commands.slice(0, at) }))
}

/** Whether what a sentence stands under warns against it, or places it in another folder. */
function isInDoubt(sentence: Sentence): boolean {
  return titlesOf(sentence).some(({ norm }) => DOUBT.test(norm) || ELSEWHERE.test(norm))
}

function isAboutCommands(sentence: Sentence): boolean {
  return [sentence.phrase, ...titlesOf(sentence)].some(({ norm }) => ABOUT_COMMANDS.test(norm))
}

function titlesOf({ heading, intro, lead }: Sentence): Phrase[] {
  return [heading, intro, lead].flatMap((title) => title ?? [])
}
