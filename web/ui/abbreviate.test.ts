import { expect, it } from 'vitest'
import { abbreviate } from './abbreviate.js'

it.each([
  [
    ['shop', 'github.com/acme/shop'],
    ['shop', 'github.com/acme/shop'],
  ],
  [['github.com/acme-industries/shop'], ['…acme-industries/shop']],
  [
    ['/home/ada/work/north/services/billing/api', '/home/ada/work/south/services/billing/api'],
    ['…north/…billing/api', '…south/…billing/api'],
  ],
  [
    ['github.com/acme/warehouse', 'github.com/acme/warehouse mcp:files'],
    ['…com/acme/warehouse', '…warehouse mcp:files'],
  ],
  [
    [`${'x'.repeat(40)}1`, `${'x'.repeat(40)}2`],
    [`…${'x'.repeat(16)}1`, `…${'x'.repeat(16)}2`],
  ],
])('shows what differs among %j', (names, shown) => {
  expect(names.map((name) => abbreviate(name, names, 24))).toEqual(shown)
})
