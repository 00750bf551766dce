import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { saved } from '../../../test/support/logs.js'
import { readText } from './read.js'

const TEXT = '名前,値\ncafé,1\n'

test.each([
  ['a mark and CRLF', Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`)],
  ['CR alone', Buffer.from(TEXT.replaceAll('\n', '\r'))],
  ['UTF-16 with a mark', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['big-endian UTF-16 with a mark', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
  ['gzip', gzipSync(TEXT)],
])('text saved with %s reads as it was typed', async (_, bytes) => {
  expect(await readText(saved(bytes), 1000)).toBe(TEXT)
})

test.each([
  ['Windows-1252', Buffer.from('caf\xe9 \x80', 'latin1')],
  ['Shift JIS', Buffer.from('928d95b6', 'hex')],
  ['UTF-8 with one stray byte', Buffer.concat([Buffer.from(TEXT), Buffer.from([0xe9])])],
  ['UTF-16 with no mark', Buffer.from('a,b', 'utf16le')],
  ['UTF-8 with UTF-16 appended', Buffer.concat([Buffer.from('a\n'), Buffer.from('b\n', 'utf16le')])],
  ['UTF-32', Buffer.from('fffe000061000000', 'hex')],
])('%s is refused, with the cure', async (_, bytes) => {
  await expect(readText(saved(bytes), 1000)).rejects.toThrow(/not UTF-8 text.*"CSV UTF-8".*-Encoding utf8/)
})

test.each([
  ['windows-1252', '63e92080', 'cé €'],
  ['windows-1251', 'e7e0eae0e7', 'заказ'],
  ['shift_jis', '928d95b6', '注文'],
  ['gbk', 'b6a9b5a5', '订单'],
  ['gbk', 'efbbbfc3a9', 'é'],
])('text is read as %s when that is named, unless it has a mark', async (encoding, hex, text) => {
  expect(await readText(saved(Buffer.from(hex, 'hex')), 1000, encoding)).toBe(text)
})

test.each([
  ['fffe610000d8', undefined, 'not valid utf-16le'],
  ['928d95', 'shift_jis', 'not valid shift_jis'],
  ['61', 'ansi', 'no encoding called ansi'],
])('%s is refused as %s', async (hex, encoding, cause) => {
  await expect(readText(saved(Buffer.from(hex, 'hex')), 1000, encoding)).rejects.toThrow(cause)
})

test('the size limit applies to the unpacked text', async () => {
  await expect(readText(saved(gzipSync('a'.repeat(1_000_000))), 10_000)).rejects.toThrow('larger than the limit')
})
