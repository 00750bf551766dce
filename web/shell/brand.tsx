import type { VNode } from 'preact'

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src="page/icon.svg" alt="" width="22" height="22" />
      <span>Hardwon</span>
    </span>
  )
}
