import type { JSX } from "preact";
import { linkTo } from "../route.js";

export function CustomerLink({ id }: { readonly id: string | null }): JSX.Element | null {
  return id === null ? null : <a href={linkTo(["customers", id])}>{id}</a>;
}
