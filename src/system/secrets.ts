/**
 * The text without the credentials of any URL in it. Over HTTP the user name and the query go too, since tokens are
 * put there; over SSH the user name is part of the address. A mistyped password may hold a slash or a space.
 */
export function withoutCredentials(text: string): string {
  return text
    .replace(/\b(ssh:\/\/[^\s:/@[]*):(?!\d*\/)(?:\S*|[^/]*)@/gi, '$1@')
    .replace(/\b((?!ssh:|file:)[a-z]+:\/\/)(?:[^\s/:[]*:(?!\d+\/)(?:\S*|[^/]*)|[^\s/]*)@/gi, '$1')
    .replace(/\b(https?:\/\/[^\s?]*)\?\S*/gi, '$1')
    .replace(/^[^\s:/@]+:[^\s/]*@/, '');
}
