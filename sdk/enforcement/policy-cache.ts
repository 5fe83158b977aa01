import { LRUCache } from "lru-cache";
import { BudgetSet } from "../../domain/budgets/index.js";
import { compileRules, type MeterRules, type Policy, type Rulebook } from "../../domain/enforcement/index.js";
import type { PolicyResolver } from "./backend.js";
import type { Settings } from "./settings.js";

export interface KnownPolicy extends Omit<Policy, "meters" | "budgets">, Rulebook {
  refreshUs: number;
  staleUs: number;
}

/** A customer with no plan is often about to get one. */
const NO_PLAN_US = 250_000;
/** One who has just paid should not have to wait. */
const OVERDUE_US = 1_000_000;

export class PolicyCache {
  readonly #known = new LRUCache<string, KnownPolicy>({ max: 100_000 });
  /** Customers on the same terms share one compiled copy. */
  readonly #rules = new LRUCache<string, MeterRules>({ max: 1000 });
  readonly #loading = new Map<string, Promise<KnownPolicy>>();

  constructor(
    private readonly resolver: PolicyResolver,
    private readonly settings: Settings,
  ) {}

  /** The last one seen, however old. */
  last(customer: string): KnownPolicy | undefined {
    return this.#known.get(customer);
  }

  expire(customer: string): void {
    const known = this.#known.peek(customer);
    if (known) known.staleUs = 0;
  }

  load(customer: string): Promise<KnownPolicy> {
    let loading = this.#loading.get(customer);
    if (loading === undefined) {
      loading = this.at(customer, this.settings.nowUs())
        .then((known) => {
          this.#known.set(customer, known);
          return known;
        })
        .finally(() => this.#loading.delete(customer));
      this.#loading.set(customer, loading);
    }
    return loading;
  }

  /** Asks the resolver, and keeps nothing. */
  async at(customer: string, timeUs: number): Promise<KnownPolicy> {
    const policy = await this.resolver.resolve(customer, timeUs);
    const { period, holds, budgeted, pricing, onOutage, failOpenAmount, overdue } = policy;
    const budgets = policy.budgets && new BudgetSet(policy.budgets);
    const key = JSON.stringify([budgeted, policy.meters]);
    const rules = this.#rules.get(key) ?? compileRules(policy);
    this.#rules.set(key, rules);
    const [nowUs, ttlUs] = [this.settings.nowUs(), this.settings.policyTtlMs * 1000];
    const lastsUs = overdue ? Math.min(ttlUs, OVERDUE_US) : ttlUs;
    const staleUs = period ? Math.min(nowUs + lastsUs, holds?.toUs ?? period.endUs) : nowUs + NO_PLAN_US;
    const refreshUs = nowUs + ttlUs / 2;
    return { period, holds, budgeted, budgets, pricing, onOutage, failOpenAmount, overdue, rules, staleUs, refreshUs };
  }
}
