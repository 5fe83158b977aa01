import { createContext } from "preact";
import { useContext } from "preact/hooks";

export const CanWrite = createContext(false);

/** Whether the session's key may change things. A page shows no button that the key cannot use. */
export function useCanWrite(): boolean {
  return useContext(CanWrite);
}
