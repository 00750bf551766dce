/** The caller's input cannot be used. Nothing was changed. The command line exits with 2. */
export class InputError extends Error {
  override readonly name = 'InputError'
}

/** An id or a name stands for nothing within reach. */
export class NotFoundError extends InputError {}

/** Someone has changed it since the caller looked. */
export class ConflictError extends InputError {}

/** The caller's role or scopes do not allow it, or a server refused its token. */
export class AccessError extends InputError {}

/** The store could not be read or written. The command line exits with 1. */
export class StoreError extends Error {
  override readonly name = 'StoreError'
}

/** A write was not made, and can be made later: the store is locked or out of reach, or its disk takes no more. */
export class UnwritableError extends StoreError {
  constructor(
    message: string,
    readonly reason: 'locked' | 'unreachable' | 'disk',
    options?: ErrorOptions,
  ) {
    super(message, options)
  }
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Tells of trouble that must not fail a call. */
export function emitWarning(message: string): undefined {
  process.emitWarning(message, 'HardwonWarning')
}

/** Loads code that needs packages which are not installed with Hardwon, and says which if they are missing. */
export async function withOptional<Module>(
  feature: string,
  packages: string,
  load: () => Promise<Module>,
): Promise<Module> {
  try {
    return await load()
  } catch (error) {
    if (!/MODULE_NOT_FOUND$/.test(String((error as NodeJS.ErrnoException).code))) throw error
    throw new InputError(`${feature} needs more packages. Install them where Hardwon is: npm install ${packages}`, {
      cause: error,
    })
  }
}

/** The result of some work, or undefined if it throws. For reading what may be missing or unreadable. */
export function orUndefined<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
