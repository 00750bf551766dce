import { isObject, type JsonObject, keywordOf, objectOf, objectsOf } from '../json/values.js'
import { type Message, readMessage, sessionOf, tell } from '../messages/conversation.js'
import { openingLength, Sessions } from '../messages/sessions.js'
import type { Log } from '../reading/log.js'
import type { Format, Reader } from './format.js'

/** Where a wrapper keeps its messages. */
const LIST_FIELDS = ['messages', 'traj', 'trajectory', 'conversation', 'history', 'turns', 'items', 'input', 'output']
const BODY_FIELDS = ['content', 'text', 'parts', 'tool_calls', 'function_call']
const RESPONSES_ITEM = /^(?:reasoning|\w{1,40}_call(?:_output|_result)?)$/

/** Messages of the OpenAI, Anthropic and Vercel AI APIs, and plain `{ role, text }` turns. */
export const messages: Format = {
  name: 'messages',
  seekable: false,
  recognises: (record) => isMessage(record) || listOf(record).length > 0,
  reader: (log) => new MessageReader(log),
}

function isMessage(record: JsonObject): boolean {
  if (typeof record.role === 'string') return BODY_FIELDS.some((field) => field in record)
  return RESPONSES_ITEM.test(keywordOf(record.type) ?? '') && !('tool' in record)
}

/** The messages in a wrapper, or in a logged request followed by its response. */
function listOf(wrapper: JsonObject): JsonObject[] {
  if ('tool' in wrapper) return []
  const sent = isObject(wrapper.request) ? wrapper.request : wrapper
  const lists = LIST_FIELDS.filter((field) => objectsOf(sent[field]).some(isMessage))
  const [first] = lists
  if (first === undefined) return []
  const response = objectOf(wrapper.response ?? wrapper)
  const replies = [objectsOf(response.choices)[0]?.message, response, first === 'output' ? [] : response.output].flat()
  return [...objectsOf(sent[first]), ...objectsOf(replies).filter(isMessage)]
}

class MessageReader implements Reader {
  readonly #log: Log
  readonly #sessions = new Sessions()
  /** Of the loose messages that name no session: their session once it is known, and until then themselves. */
  #session: string | undefined
  #opening: Message[] = []
  #instructions: string | undefined

  constructor(log: Log) {
    this.#log = log
  }

  read(record: JsonObject, opensList: boolean): void {
    if (isMessage(record)) this.#readLoose(record, opensList)
    else this.#readConversation(record)
  }

  end(): void {
    if (this.#opening.length > 0) this.#settle()
    this.#session = undefined
    this.#instructions = undefined
  }

  #readConversation(wrapper: JsonObject): void {
    this.end()
    const { place } = this.#log
    const conversation = listOf(wrapper).map((record) => readMessage(record, place, wrapper))
    const { session, told } = this.#sessions.place(conversation)
    for (const message of conversation.slice(told)) tell(message, message.session ?? session, this.#log)
  }

  #readLoose(record: JsonObject, opensList: boolean): void {
    const message = readMessage(record, this.#log.place)
    const isSystem = keywordOf(record.role) === 'system' && sessionOf(record) === undefined
    // The opening instructions, given again, begin the next of several conversations joined into one log.
    if (opensList || (isSystem && message.text === this.#instructions)) this.end()
    if (isSystem && this.#session === undefined && this.#opening.length === 0) this.#instructions = message.text
    if (message.session !== undefined) {
      this.end()
      this.#session = message.session
    }
    if (this.#session !== undefined) tell(message, this.#session, this.#log)
    else {
      this.#opening.push(message)
      if (openingLength(this.#opening) !== undefined) this.#settle()
    }
  }

  #settle(): void {
    this.#session = this.#sessions.begin(this.#opening)
    for (const message of this.#opening.splice(0)) tell(message, this.#session, this.#log)
  }
}
