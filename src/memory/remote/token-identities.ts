import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Call } from '../../events/call.js'
import { digest } from '../../events/digest.js'
import { orUndefined } from '../../events/errors.js'
import { listsScope } from '../../events/scope-access.js'
import type { Grant } from '../../ledger/trust/tokens.js'
import { writePrivate } from '../../store/private-file.js'
import type { Spool, Spooled } from '../../store/spool.js'

type TokenIdentity = Pick<Grant, 'source' | 'scopes'>

/**
 * The source of each token, noted while the server still accepts the token. With it, a token that replaces a revoked
 * one can tell that the reports left in the spool are its own source's.
 */
export class TokenIdentities {
  /** Stands for this client's token, in files and their names. */
  readonly ownTag: string
  private readonly known = new Map<string, TokenIdentity>()
  /** The scopes of spooled reports, by the hash in their labels. */
  private readonly scopes = new Map<string, string>()

  constructor(
    private readonly folder: string,
    token: string,
    private readonly spool: Spool,
  ) {
    this.ownTag = digest(token)
  }

  get own(): TokenIdentity | undefined {
    return this.read(this.ownTag)
  }

  note({ source, scopes }: TokenIdentity): void {
    if (this.own) return
    this.known.set(this.ownTag, { source, scopes })
    orUndefined(() => writePrivate(join(this.folder, `${this.ownTag}.json`), JSON.stringify({ source, scopes })))
  }

  /** Those that this token may deliver: its own, and its source's in the scopes that it reaches. */
  deliverable(reports: Spooled[]): Spooled[] {
    const others = new Set(reports.map(({ token }) => token).filter((token) => token !== this.ownTag))
    const own = others.size > 0 ? this.own : undefined
    const sameSource = [...others].filter((token) => own && this.read(token)?.source === own.source)
    const isInReach = (report: Spooled): boolean => !own?.scopes || listsScope(own.scopes, this.scopeOf(report))
    return reports.filter(
      (report) => report.token === this.ownTag || (sameSource.includes(report.token) && isInReach(report)),
    )
  }

  private scopeOf(report: Spooled): string {
    const scope = this.scopes.get(report.scope) ?? (this.spool.read(report) as { call?: Call } | undefined)?.call?.scope
    if (scope !== undefined) this.scopes.set(report.scope, scope)
    return scope ?? ''
  }

  private read(tag: string): TokenIdentity | undefined {
    const identity =
      this.known.get(tag) ?? orUndefined(() => JSON.parse(readFileSync(join(this.folder, `${tag}.json`), 'utf8')))
    if (typeof identity?.source === 'string') this.known.set(tag, identity)
    return this.known.get(tag)
  }
}
