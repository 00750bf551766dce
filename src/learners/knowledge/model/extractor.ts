import { messageOf } from '../../../events/errors.js'
import type { Knowledge } from '../../../events/knowledge-items.js'
import type { ConversationTurn } from '../language/sentences.js'
import { CallBudget, ModelClient, type ModelFailure } from './client.js'
import { ground } from './ground.js'
import { parseReply, type ReplyItem } from './parse.js'
import { EXTRACTION, PROMPT_VERSION } from './prompt.js'
import { type ModelOptions, modelSettings } from './settings.js'
import { TurnWindow } from './window.js'

export interface ModelExtractorOptions extends ModelOptions {
  /** The most requests that this extractor will ever send. */
  maxCalls?: number
  /** Called for every failure. By default the message is written to stderr. */
  onError?(failure: ModelFailure): void
}

/** Items of a reply that did not become candidates. */
export interface Dropped {
  /** Of an unknown type, or with no content. */
  malformed: number
  /** Quoting words that the user did not say in this turn. */
  unquoted: number
}

/** The result for one turn. With an `error` there are no candidates, and the turn counts as unread. */
export interface ModelExtraction {
  candidates: Knowledge[]
  /** The model's reply, unchanged. A long turn has several, on lines of their own. */
  raw: string
  error?: ModelFailure
  dropped: Dropped
}

/** Reads a turn, with those `before` it as context. Evidence numbers the turns as in `[...before, turn]`. */
export interface ModelExtractor {
  /** The tag on its candidates: the prompt's version and the model, such as `llm/1:claude-haiku-4-5`. */
  readonly name: string
  readonly maxCalls: number
  /** Requests sent so far. */
  readonly calls: number
  /** Never throws: any failure gives `[]`, and goes to `onError`. */
  extract(turn: ConversationTurn, before?: readonly ConversationTurn[]): Promise<Knowledge[]>
  /** The same, with the raw output and the error. Never throws. */
  extractVerbose(turn: ConversationTurn, before?: readonly ConversationTurn[]): Promise<ModelExtraction>
}

/**
 * An extractor that asks a language model. Nothing is loaded or sent until it reads a turn.
 *
 * @throws InputError if an option or a `HARDWON_LLM_*` variable cannot be used. A missing key is a failure to read.
 */
export function modelExtractor(options: ModelExtractorOptions = {}): ModelExtractor {
  return extractorWithin(new CallBudget(options.maxCalls), options)
}

/** The same, for a run that also sends other requests. */
export function extractorWithin(budget: CallBudget, options: Omit<ModelExtractorOptions, 'maxCalls'>): ModelExtractor {
  const { onError = logFailure } = options
  const settings = modelSettings(options)
  const client = new ModelClient(settings, EXTRACTION, budget)
  const name = `llm/${PROMPT_VERSION}:${settings.model}`

  async function extractVerbose(
    turn: ConversationTurn,
    before: readonly ConversationTurn[] = [],
  ): Promise<ModelExtraction> {
    const window = toWindow(turn, before)
    const result = 'kind' in window ? failed(window) : await extractFromWindow(window, client, name)
    if (result.error) onError(result.error)
    return result
  }

  return {
    name,
    maxCalls: budget.max,
    get calls() {
      return client.calls
    },
    extract: async (turn, before) => (await extractVerbose(turn, before)).candidates,
    extractVerbose,
  }
}

async function extractFromWindow(window: TurnWindow, client: ModelClient, name: string): Promise<ModelExtraction> {
  const replies: string[] = []
  const proposals: ReplyItem[] = []
  let malformed = 0
  for (const prompt of window.prompts()) {
    const { raw, error } = await client.complete([prompt])
    replies.push(raw)
    const parsed = parseReply(raw)
    const failure = error ?? (parsed.error && { kind: 'reply' as const, message: parsed.error })
    if (failure) return failed(failure, replies.join('\n'))
    proposals.push(...parsed.proposals)
    malformed += parsed.malformed
  }
  const { candidates, unquoted } = ground(proposals, window, name)
  return { candidates, raw: replies.join('\n'), dropped: { malformed, unquoted } }
}

function toWindow(turn: ConversationTurn, before: readonly ConversationTurn[]): TurnWindow | ModelFailure {
  const isTurn = (value: Partial<ConversationTurn> | undefined): boolean =>
    (value?.role === 'user' || value?.role === 'assistant') &&
    typeof value.text === 'string' &&
    typeof value.session === 'string'
  if (!Array.isArray(before) || ![turn, ...before].every(isTurn))
    return { kind: 'input', message: 'A turn needs a role ("user" or "assistant"), a text and a session.' }
  try {
    return new TurnWindow(turn, before)
  } catch (error) {
    return { kind: 'input', message: messageOf(error) }
  }
}

function failed(error: ModelFailure, raw = ''): ModelExtraction {
  return { candidates: [], raw, error, dropped: { malformed: 0, unquoted: 0 } }
}

function logFailure({ message }: ModelFailure): void {
  process.stderr.write(`hardwon: the model did not read a turn. ${message}\n`)
}
