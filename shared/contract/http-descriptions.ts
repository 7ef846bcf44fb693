/** A public field's description, in Chinese and in English. */
export function about(chinese: string, english: string): { description: string } {
  return { description: `${chinese} / ${english}` };
}
