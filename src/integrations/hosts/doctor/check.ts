/** One thing that `doctor` looked at. Anything but `ok` comes with its cure. */
export type Check = { subject: string; detail: string } & (
  | { status: 'ok' }
  /** A `warning` leaves the exit code at 0. */
  | { status: 'warning' | 'problem'; cure: string }
)
