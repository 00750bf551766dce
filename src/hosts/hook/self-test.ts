/** An event that no host sends. With it `doctor` sees that a hook starts and can load SQLite; no store is touched. */
export const SELF_TEST = { event: 'HardwonSelfTest', answer: { hardwon: 'ready' } } as const
