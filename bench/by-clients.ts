/** Works through the items in order, with this many under way at once. */
export async function byClients<Item>(
  clients: number,
  items: Iterable<Item>,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const rest = [...items].values();
  async function client(): Promise<void> {
    for (const item of rest) await work(item);
  }
  await Promise.all(Array.from({ length: clients }, client));
}
