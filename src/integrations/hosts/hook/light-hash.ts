// The hook's bundle has this `createHash` in place of that of `node:crypto`, which takes a fifth of Node's start
// to load. A tool call needs only SHA-256 of a few short texts, as keys. Anything else loads the real module.

/** Past about this much in all, the real module repays its loading. */
const MAX_LIGHT_BYTES = 8 * 1024
const BLOCK_BYTES = 64

let hashedBytes = 0
let constants: { initial: Int32Array; rounds: Int32Array } | undefined

interface Hash {
  update(data: string | Uint8Array): Hash
  digest(encoding?: BufferEncoding): string | Buffer
}

export function createHash(algorithm: string): Hash {
  const parts: Uint8Array[] = []
  const hash: Hash = {
    update(data) {
      parts.push(typeof data === 'string' ? Buffer.from(data) : data)
      return hash
    },
    digest(encoding) {
      const bytes = Buffer.concat(parts)
      hashedBytes += bytes.length
      const isLight = algorithm === 'sha256' && hashedBytes <= MAX_LIGHT_BYTES
      const sum = isLight
        ? sha256(bytes)
        : process.getBuiltinModule('node:crypto').createHash(algorithm).update(bytes).digest()
      return encoding ? sum.toString(encoding) : sum
    },
  }
  return hash
}

/** FIPS 180-4. */
export function sha256(message: Uint8Array): Buffer {
  constants ??= { initial: rootFractions(8, Math.sqrt), rounds: rootFractions(64, Math.cbrt) }
  const padded = new Uint8Array(Math.ceil((message.length + 9) / BLOCK_BYTES) * BLOCK_BYTES)
  padded.set(message)
  padded[message.length] = 0x80
  const view = new DataView(padded.buffer)
  view.setBigUint64(padded.length - 8, BigInt(message.length * 8))
  const state = constants.initial.slice()
  for (let offset = 0; offset < padded.length; offset += BLOCK_BYTES) compress(state, view, offset, constants.rounds)
  for (let at = 0; at < state.length; at++) view.setInt32(4 * at, state[at] as number)
  return Buffer.from(padded.subarray(0, state.byteLength))
}

/** Rotations are written out: this runs too briefly for V8 to inline a helper. */
function compress(state: Int32Array, block: DataView, offset: number, rounds: Int32Array): void {
  const words = new Int32Array(64)
  let [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0] = state
  for (let t = 0; t < 64; t++) {
    if (t < 16) words[t] = block.getInt32(offset + 4 * t)
    else {
      const x = words[t - 15] as number
      const y = words[t - 2] as number
      const s0 = ((x >>> 7) | (x << 25)) ^ ((x >>> 18) | (x << 14)) ^ (x >>> 3)
      const s1 = ((y >>> 17) | (y << 15)) ^ ((y >>> 19) | (y << 13)) ^ (y >>> 10)
      words[t] = (words[t - 16] as number) + s0 + (words[t - 7] as number) + s1
    }
    const sum0 = ((a >>> 2) | (a << 30)) ^ ((a >>> 13) | (a << 19)) ^ ((a >>> 22) | (a << 10))
    const sum1 = ((e >>> 6) | (e << 26)) ^ ((e >>> 11) | (e << 21)) ^ ((e >>> 25) | (e << 7))
    const first = h + sum1 + ((e & f) ^ (~e & g)) + (rounds[t] as number) + (words[t] as number)
    const second = sum0 + ((a & b) ^ (a & c) ^ (b & c))
    h = g
    g = f
    f = e
    e = (d + first) | 0
    d = c
    c = b
    b = a
    a = (first + second) | 0
  }
  state.set([a, b, c, d, e, f, g, h].map((word, at) => word + (state[at] as number)))
}

/** The first 32 bits of the fractions of the roots of the first primes. */
function rootFractions(count: number, root: (prime: number) => number): Int32Array {
  const primes: number[] = []
  for (let candidate = 2; primes.length < count; candidate++) {
    let divisor = 2
    while (divisor * divisor <= candidate && candidate % divisor !== 0) divisor++
    if (divisor * divisor > candidate) primes.push(candidate)
  }
  return new Int32Array(primes.map((prime) => (root(prime) % 1) * 2 ** 32))
}
