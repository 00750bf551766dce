/** What a reflex returns besides its intent. */
export interface ReflexReply {
  /** Words to answer with. */
  response?: string
  /** The id of a procedure to follow. */
  procedure?: string
}

/** A request, and what it means. */
export interface ExampleEvent extends ReflexReply {
  type: 'example'
  text: string
  intent: string
  /** It was forgotten: the text and the intent are empty. */
  erased?: true
}

/** Whether an intent was the right answer to a request. */
export interface FeedbackEvent {
  type: 'feedback'
  text: string
  intent: string
  good: boolean
  erased?: true
}

/** Examples were forgotten. Each tombstone is a hash of a phrase and its intent. */
interface ForgetExampleEvent {
  type: 'forget-example'
  tombstones: string[]
}

export type ReflexEvent = ExampleEvent | FeedbackEvent | ForgetExampleEvent
