/** A map that lets go of its oldest entries, so that an agent that runs for months does not grow. */
export class Recent<Value> extends Map<string, Value> {
  constructor(private readonly limit: number) {
    super()
  }

  override set(key: string, value: Value): this {
    this.delete(key)
    const [oldest] = this.keys()
    if (oldest !== undefined && this.size >= this.limit) this.delete(oldest)
    return super.set(key, value)
  }
}
