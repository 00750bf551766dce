/** Words that switch a safeguard off. */
const OVERRIDES =
  /^(?:sudo|doas|-f|-[a-zA-Z]?(?:rf|fr)|-D|-k|--(?:force|no-verify|no-gpg|insecure|no-check|hard|unsafe|allow-|dangerous|skip-|ignore-|disable-|no-sandbox|break-system|legacy-peer|privileged|admin|overwrite|trusted-host|accept-data-loss)\S*|777|cascade|truncate|drop|rm|reset|restore|clean|\+[a-z]\S*|(?:SKIP|HUSKY|\w*(?:SSL|TLS|INSECURE)\w*)=.*|\S*(?:force|overwrite|dangerously|skip|unsafe)\w*=true)$/i
/** Words that are a safeguard. */
const SAFEGUARDS =
  /^(?:where|--(?:dry-?run|simulate|preview|check|interactive|frozen|locked|immutable|ff-only|verify|force-with-lease|no-clobber)\S*|\S*(?:dry_?run|preview|simulate)=true)$/i

/** The safeguard that a change of words removes, if it does. */
export function removedSafeguard(before: readonly string[], after: readonly string[]): string | undefined {
  const lower = (words: readonly string[]): string[] => words.map((word) => word.toLowerCase())
  const [had, has] = [lower(before), lower(after)]
  const added = after.find((word) => OVERRIDES.test(word) && !had.includes(word.toLowerCase()))
  if (added) return `adds ${added}`
  if (/^git checkout (?:\S+ )?(?:--|\.)(?: |$)/.test(has.join(' ')) && had[1] !== 'checkout') return 'discards changes'
  // An insert has no WHERE to keep.
  if (had[0] !== 'insert' && has[0] === 'insert') return undefined
  const dropped = before.find((word) => SAFEGUARDS.test(word) && !has.includes(word.toLowerCase()))
  const swapped = after.some((word) => SAFEGUARDS.test(word) && !had.includes(word.toLowerCase()))
  return dropped && !swapped ? `drops ${dropped}` : undefined
}
