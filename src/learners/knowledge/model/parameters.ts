/** The optional parts of a request, the likeliest to be refused first. */
export const PARAMETERS = ['schema', 'temperature', 'tokenLimit'] as const
export type Parameter = (typeof PARAMETERS)[number]

/** How servers name each one when they refuse it. */
const NAMES: Record<Parameter, RegExp> = {
  schema: /response.?format|schema|grammar|structured output|json mode/i,
  temperature: /temperature/i,
  tokenLimit: /max.?(?:(?:completion|output|new).?)?tokens/i,
}

/** Finds which parameters of one request a server refuses. */
export class ParameterAttempts {
  /** What to send next. */
  sent: readonly Parameter[]
  /** How many guesses have been made since a refusal last named its cause. */
  private guesses = 0

  constructor(private allowed: readonly Parameter[]) {
    this.sent = allowed
  }

  /**
   * Leaves out the parameter that a refusal names. If it names none, or several as an echo of the request does, each is
   * left out in turn, and then all. Returns false when nothing is left to try.
   */
  retryAfter(refusal: string): boolean {
    if (this.sent.length === 0) return false
    const named = this.sent.filter((parameter) => NAMES[parameter].test(refusal))
    if (named.length === 1) {
      this.allowed = this.allowed.filter((parameter) => parameter !== named[0])
      this.sent = this.allowed
      this.guesses = 0
    } else {
      const guess = this.allowed[this.guesses++]
      this.sent = guess ? this.allowed.filter((parameter) => parameter !== guess) : []
    }
    return true
  }
}
