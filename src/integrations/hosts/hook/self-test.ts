/** An event that no host sends. With it `doctor` sees that a hook starts, and can load SQLite if it needs to. */
export const SELF_TEST = { event: 'HardwonSelfTest', answer: { hardwon: 'ready' } } as const
