import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { digest } from '../../events/digest.js'
import { orUndefined } from '../../events/errors.js'
import type { Grant } from '../../ledger/trust/tokens.js'
import { writePrivate } from '../../store/private-file.js'
import type { Label } from '../../store/spool.js'

export type TokenIdentity = Pick<Grant, 'source' | 'scopes'>

/**
 * Whom each token speaks as, noted while the server still takes it. That is how a token that replaces a revoked one
 * can tell that the reports which were left behind are its own source's.
 */
export class TokenIdentities {
  /** Stands for this client's token, in files and their names. */
  readonly ownTag: string
  private readonly known = new Map<string, TokenIdentity>()

  constructor(
    private readonly folder: string,
    token: string,
  ) {
    this.ownTag = digest(token)
  }

  get own(): TokenIdentity | undefined {
    return this.of(this.ownTag)
  }

  note({ source, scopes }: TokenIdentity): void {
    if (this.own) return
    this.known.set(this.ownTag, { source, scopes })
    orUndefined(() => writePrivate(join(this.folder, `${this.ownTag}.json`), JSON.stringify({ source, scopes })))
  }

  /** Those that this token may deliver: its own, and its source's in the scopes that it reaches. */
  deliverable<Report extends Label>(reports: Report[]): Report[] {
    const others = new Set(reports.map(({ token }) => token).filter((token) => token !== this.ownTag))
    const own = others.size > 0 ? this.own : undefined
    const kin = [...others].filter((token) => own && this.of(token)?.source === own.source)
    const reach = own?.scopes && new Set(own.scopes.map((scope) => digest(scope)))
    return reports.filter(
      ({ token, scope }) => token === this.ownTag || (kin.includes(token) && (reach?.has(scope) ?? true)),
    )
  }

  private of(tag: string): TokenIdentity | undefined {
    const bearer =
      this.known.get(tag) ?? orUndefined(() => JSON.parse(readFileSync(join(this.folder, `${tag}.json`), 'utf8')))
    if (typeof bearer?.source === 'string') this.known.set(tag, bearer)
    return this.known.get(tag)
  }
}
