/** The partitions of the member at `index` when they are dealt out in turn. */
export function shareOf(index: number, members: number, partitions: number): number[] {
  return Array.from({ length: partitions }, (_, partition) => partition).filter((each) => each % members === index);
}
