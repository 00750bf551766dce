// `--mode llm`: a model behind an API does what the skill asks of an agent, and gets one chance to mend its errors.

import { digest } from '../../events/digest.js'
import { withoutFrontMatter } from '../../events/instructions/coverage.js'
import type { Instructions } from '../../events/instructions/instructions.js'
import { redact } from '../../events/redaction/redact.js'
import type { RulesProblem } from '../../learners/enforcement/file/format.js'
import { CallBudget, ModelClient, type ModelFailure, StopCondition } from '../../learners/knowledge/model/client.js'
import type { ChatMessage } from '../../learners/knowledge/model/prompt.js'
import { type ModelOptions, modelSettings } from '../../learners/knowledge/model/settings.js'
import type { Memory } from '../../memory/memory.js'
import { type FileCoverage, listCoverage, type SubmittedRule, submitProposals } from './propose.js'
import { skillTeaching } from './text.js'
import { correction, NO_RULES, TOML_REPLY, tomlIn } from './toml-reply.js'
import { type VerifiedRule, verifyProposals } from './verify.js'

/** The totals of one run. */
export interface RuleWriting {
  model: string
  calls: number
  rules: SubmittedRule[]
  /** What was still wrong after the second request. Those rules are not stored. */
  errors: { file: string; message: string }[]
  /** Requests that gave nothing, or only the start of a reply. */
  failures: (ModelFailure & { file: string })[]
  /** Why the run ended with parts of files still unread. */
  stopped?: ModelFailure
}

interface Answer {
  rules: VerifiedRule[]
  errors: RulesProblem[]
  failure?: ModelFailure
}

/** Most files fit whole, which matters because a rule often leans on a list of commands far above it. */
const PART_CHARS = 16_000
const PREFACE = `You translate the rules of an instruction file into bindings, which Hardwon checks before each tool call \
of an agent, and at the end of each turn. Answer with the TOML alone, or with ${NO_RULES} if no rule can be checked.`

/** Sends nothing until it is given files. Throws an `InputError` if a setting cannot be used. */
export class RuleWriter {
  private readonly client: ModelClient
  private readonly model: string

  constructor({ maxCalls, ...options }: ModelOptions & { maxCalls?: number } = {}) {
    const settings = modelSettings(options, TOML_REPLY.timeoutS)
    const task = { instructions: `${PREFACE}\n\n${skillTeaching()}`, maxReplyTokens: TOML_REPLY.maxTokens }
    this.client = new ModelClient(settings, task, new CallBudget(maxCalls))
    this.model = settings.model
  }

  /** Each file's rules are stored as soon as it has been read, so stopping loses little. */
  async propose(memory: Memory, files: readonly Instructions[]): Promise<RuleWriting> {
    const run: RuleWriting = { model: this.model, calls: 0, rules: [], errors: [], failures: [] }
    const stopCondition = new StopCondition()
    const coverage = await listCoverage(memory, files)
    for (const [index, file] of files.entries()) {
      const verified: VerifiedRule[] = []
      for (const part of partsOf(redact(withoutFrontMatter(file.text)))) {
        const { rules, errors, failure } = await this.ask(file, question(part, coverage[index] as FileCoverage))
        verified.push(...rules)
        run.errors.push(...errors.map(({ message }) => ({ file: file.file, message })))
        if (failure && failure.kind !== 'cap') run.failures.push({ ...failure, file: file.file })
        if (stopCondition.shouldStop(failure)) run.stopped = failure
        if (run.stopped) break
      }
      run.rules.push(...(await submitProposals(memory, verified, [file], this.model)))
      if (run.stopped) break
    }
    return { ...run, calls: this.client.calls }
  }

  private async ask(file: Instructions, content: string): Promise<Answer> {
    const asked: ChatMessage = { role: 'user', content }
    const first = await this.answer(file, [asked])
    if (first.errors.length === 0) return first
    const second = await this.answer(file, [asked, ...correction(first.toml, first.errors)])
    const key = ({ quote, bindings }: VerifiedRule): string => digest(quote, bindings)
    const isRepeated = (rule: VerifiedRule): boolean => second.rules.map(key).includes(key(rule))
    return {
      rules: [...first.rules.filter((rule) => !isRepeated(rule)), ...second.rules],
      errors: second.toml === '' ? first.errors : second.errors,
      failure: second.failure ?? first.failure,
    }
  }

  /** Of a reply that was cut off, the whole entries are still used. */
  private async answer(file: Instructions, messages: ChatMessage[]): Promise<Answer & { toml: string }> {
    const { raw, error: failure } = await this.client.complete(messages)
    const toml = tomlIn(raw)
    if (toml === '' || toml === NO_RULES) return { toml: '', rules: [], errors: [], failure }
    return { toml, ...(await verifyProposals(toml, [file])), failure }
  }
}

function question(text: string, { file, within, enforced }: FileCoverage): string {
  return [
    `source = ${JSON.stringify(file)}`,
    within.length > 0 && `This file is for ${within.join(', ')}.`,
    enforced.length > 0 && `Skip these, which are enforced:\n${enforced.map(({ quote }) => `- ${quote}`).join('\n')}`,
    `<file>\n${text}\n</file>`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** Cuts a long file before a heading if it can, or else at the end of a line. */
function* partsOf(text: string): Generator<string> {
  let rest = text.trim()
  while (rest.length > PART_CHARS) {
    const cuts = ['\n#', '\n'].map((mark) => rest.lastIndexOf(mark, PART_CHARS))
    const end = cuts.find((at) => at > PART_CHARS / 2) ?? PART_CHARS
    yield rest.slice(0, end)
    rest = rest.slice(end).trim()
  }
  if (rest !== '') yield rest
}
