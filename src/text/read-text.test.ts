import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { saved } from '../../test/support/logs.js'
import { readText } from './read-text.js'

const TEXT = '名前,値\ncafé,1\n'

test.each([
  ['a mark and CRLF', Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`)],
  ['CR alone', Buffer.from(TEXT.replaceAll('\n', '\r'))],
  ['UTF-16 with a mark', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['big-endian UTF-16 with no mark', Buffer.from(TEXT, 'utf16le').swap16()],
  ['gzip', gzipSync(TEXT)],
])('text saved with %s reads as it was typed', async (_, bytes) => {
  expect(await readText(saved(bytes), 1000)).toBe(TEXT)
})

test('text that is not UTF-8 is read as Windows-1252', async () => {
  expect(await readText(saved(Buffer.from([0x63, 0xe9, 0x20, 0x80])), 1000)).toBe('cé €')
})

test('the size limit applies to the unpacked text', async () => {
  await expect(readText(saved(gzipSync('a'.repeat(1_000_000))), 10_000)).rejects.toThrow('larger than the limit')
})

test('binary data is refused', async () => {
  await expect(readText(saved(Buffer.from([1, 2, 3, 4, 5])), 1000)).rejects.toThrow('binary')
})
