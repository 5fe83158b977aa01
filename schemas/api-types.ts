// The types of openapi.json. `npm run schemas` writes this file.
export interface paths {
    "/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Readiness and lag */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /**
                             * @description `stopped`: a lane, a source or a topic needs an operator
                             * @enum {string}
                             */
                            status: "ok" | "stopped";
                            /** @description The sources' records, events, facts and replays that invoices do not show yet */
                            lag: number;
                            stoppedLanes?: number[];
                            stoppedSources?: string[];
                            /** @description Why the status is `stopped` */
                            problems?: string[];
                            /** @description The invoices that are due and not yet final, and why */
                            waiting?: {
                                invoices: number;
                                reasons: string[];
                            };
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Metrics for Prometheus */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description The text format */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "text/plain": string;
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List records with their verdicts */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    customer?: string | number;
                    id?: string | number;
                    type?: string | number;
                    source?: string;
                    status?: "rated" | "unrated" | "duplicate" | "rejected" | "pending";
                    reason?: "noCatalog" | "noPlan" | "noMeter" | "noCharge" | "outsideDedupWindow" | "setAside" | "tooManyGroups" | "voided" | "erased" | "duplicate" | "empty" | "malformed" | "tooLarge" | "tooDeep" | "nul" | "missingField" | "invalidField" | "invalidTime" | "timeOutOfRange" | "invalidNumber" | "missingNumber" | "unknownSchema" | "unmappable" | "conflict" | "fatal";
                    partition?: number;
                    offset?: number;
                    /** @description The earliest event time */
                    from?: string | number;
                    /** @description The event time before which the list ends */
                    to?: string | number;
                    /** @description As `where[name]=value`: the property has this value. Repeat a name for any of several values */
                    where?: {
                        [key: string]: string | string[];
                    };
                    /** @description The last to arrive first. Without it, by partition and offset */
                    order?: "newest";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["StoredEvent"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                            /** @description With no `from` or `to`: the list may lack records before this time, which are in the archive */
                            archivedUntil?: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /**
         * Send usage
         * @description Answers once the log has the events. Invalid ones are kept as rejected. CloudEvents are taken too.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": components["schemas"]["EventInput"] | components["schemas"]["EventInput"][];
                };
            };
            responses: {
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            accepted: number;
                            readonly errors: {
                                index: number;
                                code: string;
                                message: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Send CloudEvents as to OpenMeter (204), or one event as to Lago (200) */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @enum {string} */
                        specversion: "1.0";
                        id: string;
                        source: string;
                        type: string;
                        /** @description The customer */
                        subject: string;
                        time?: string;
                        data?: {
                            [key: string]: unknown;
                        };
                        /** @description In place of `data`: the same JSON in base64 */
                        data_base64?: string;
                    } | {
                        /** @enum {string} */
                        specversion: "1.0";
                        id: string;
                        source: string;
                        type: string;
                        /** @description The customer */
                        subject: string;
                        time?: string;
                        data?: {
                            [key: string]: unknown;
                        };
                        /** @description In place of `data`: the same JSON in base64 */
                        data_base64?: string;
                    }[] | {
                        event: {
                            transaction_id: string;
                            /** @description The customer */
                            external_subscription_id: string;
                            code: string;
                            timestamp?: string | number;
                            /** @description Kept as a property of this name */
                            precise_total_amount_cents?: string | number | null;
                            properties?: {
                                [key: string]: unknown;
                            };
                        };
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            event: {
                                transaction_id: string;
                                /** @description The customer */
                                external_subscription_id: string;
                                code: string;
                                timestamp?: string | number;
                                /** @description Kept as a property of this name */
                                precise_total_amount_cents?: string | number | null;
                                properties?: {
                                    [key: string]: unknown;
                                };
                                /** @description The same for every repeat of the event */
                                lago_id: string;
                                lago_customer_id: null;
                                lago_subscription_id: null;
                                created_at: string;
                            };
                        };
                    };
                };
                /** @description The log has them */
                204: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content?: never;
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/events/batch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Send events as to Lago */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        events: {
                            transaction_id: string;
                            /** @description The customer */
                            external_subscription_id: string;
                            code: string;
                            timestamp?: string | number;
                            /** @description Kept as a property of this name */
                            precise_total_amount_cents?: string | number | null;
                            properties?: {
                                [key: string]: unknown;
                            };
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            events: {
                                transaction_id: string;
                                /** @description The customer */
                                external_subscription_id: string;
                                code: string;
                                timestamp?: string | number;
                                /** @description Kept as a property of this name */
                                precise_total_amount_cents?: string | number | null;
                                properties?: {
                                    [key: string]: unknown;
                                };
                                /** @description The same for every repeat of the event */
                                lago_id: string;
                                lago_customer_id: null;
                                lago_subscription_id: null;
                                created_at: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/billing/meter_events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Send an event as to Stripe */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/x-www-form-urlencoded": {
                        event_name: string;
                        identifier?: string;
                        timestamp?: number;
                        /** @description The customer, unless METERLINE_STRIPE_CUSTOMER_KEYS names another key */
                        "payload[stripe_customer_id]"?: string;
                        /** @description The quantity, and the property `value` */
                        "payload[value]"?: string;
                    } & {
                        [key: string]: unknown;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @enum {string} */
                            object: "billing.meter_event";
                            created: number;
                            event_name: string;
                            identifier: string;
                            livemode: boolean;
                            payload: {
                                [key: string]: string;
                            };
                            timestamp: number;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v2/billing/meter_events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Send an event as to Stripe's v2 */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        event_name: string;
                        identifier?: string;
                        /** Format: date-time */
                        timestamp?: string;
                        /** @description `stripe_customer_id` is the customer, and `value` the quantity */
                        payload: {
                            [key: string]: string;
                        };
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @enum {string} */
                            object: "v2.billing.meter_event";
                            /** Format: date-time */
                            created: string;
                            event_name: string;
                            identifier: string;
                            livemode: boolean;
                            payload: {
                                [key: string]: string;
                            };
                            /** Format: date-time */
                            timestamp: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v2/billing/meter_event_session": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Get a token for Stripe's event stream */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @enum {string} */
                            object: "v2.billing.meter_event_session";
                            id: string;
                            /** @description A key with the scope ingest, until it expires */
                            authentication_token: string;
                            /** Format: date-time */
                            created: string;
                            /** Format: date-time */
                            expires_at: string;
                            livemode: boolean;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v2/billing/meter_event_stream": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Send events as to Stripe's event stream */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        events: {
                            event_name: string;
                            identifier?: string;
                            /** Format: date-time */
                            timestamp?: string;
                            /** @description `stripe_customer_id` is the customer, and `value` the quantity */
                            payload: {
                                [key: string]: string;
                            };
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": Record<string, never>;
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/billing/meter_event_adjustments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Cancel an event as at Stripe */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/x-www-form-urlencoded": {
                        event_name: string;
                        /** @enum {string} */
                        type: "cancel";
                        "cancel[identifier]": string;
                    } & {
                        [key: string]: unknown;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description Of the void's job */
                            id: string;
                            /** Format: date-time */
                            created: string;
                            event_name: string;
                            /** @enum {string} */
                            type: "cancel";
                            cancel: {
                                identifier: string;
                            };
                            livemode: boolean;
                            /** @enum {string} */
                            status: "pending";
                            /** @enum {string} */
                            object: "billing.meter_event_adjustment";
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v2/billing/meter_event_adjustments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Cancel an event as at Stripe's v2 */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        event_name: string | number;
                        /** @enum {string} */
                        type: "cancel";
                        cancel: {
                            identifier: string | number;
                        };
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description Of the void's job */
                            id: string;
                            /** Format: date-time */
                            created: string;
                            event_name: string;
                            /** @enum {string} */
                            type: "cancel";
                            cancel: {
                                identifier: string;
                            };
                            livemode: boolean;
                            /** @enum {string} */
                            status: "pending";
                            /** @enum {string} */
                            object: "v2.billing.meter_event_adjustment";
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/sends/properties": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The properties that the current catalog reads, to match a file's columns to */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            properties?: string[];
                            numbers?: string[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/sends": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Note how a file is read, and learn the ways in which it may have been sent before */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        digest: string;
                        reading: {
                            customer?: string;
                            type?: string;
                            time?: string;
                            timezone?: string;
                            /** @description The column that each field or property is read from */
                            map: {
                                field: string;
                                column: string;
                            }[];
                        };
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            earlier: {
                                customer?: string;
                                type?: string;
                                time?: string;
                                timezone?: string;
                                /** @description The column that each field or property is read from */
                                map: {
                                    field: string;
                                    column: string;
                                }[];
                            }[];
                            /** @description Version 0.1 stored an account under another spelling */
                            keepsSpellings: boolean;
                            /** @description Some event has been voided */
                            hasVoids: boolean;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/sends/repeats": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Find the rows of a file that were sent before, as other readings gave them
         * @description It waits for the rater where the answer depends on records that are not yet rated.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /**
                         * Format: uuid
                         * @description New for each sending of a file, and the same in all its requests
                         */
                        sendId: string;
                        twins: {
                            /** @description The customer of the row as it is read now */
                            sentAs: string;
                            customer: string;
                            source: string;
                            type: string;
                            id: string;
                            /** @description Of the content, unless the id is made from it */
                            checksum?: number;
                            /** @description The row now has another id or source */
                            isOtherIdentity: boolean;
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description Indexes of `twins` */
                            repeats: number[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/sends/voided": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Find the rows of a file whose identity and time are those of a voided event */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        rows: {
                            customer: string;
                            source: string;
                            type: string;
                            id: string;
                            /** @description Epoch microseconds */
                            timeUs: number;
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description Indexes of `rows` */
                            found: number[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/sends/rounded": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Find the rows of a file that were sent before, with their times rounded to the millisecond or not */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        rows: {
                            customer: string;
                            source: string;
                            type: string;
                            id: string;
                            /** @description Epoch microseconds */
                            timeUs: number;
                            /** @description Of the content */
                            checksum: number;
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description Indexes of `rows` */
                            found: number[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/sends/lag": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** How much of what was sent is not yet rated and stored */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            lag: number;
                            stopped: {
                                lane: number;
                                reason: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/sources/{name}/preview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** What a source's first records would become. It writes nothing */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    name: string;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description The text of a catalog to take it from, not the current one */
                        catalog?: string;
                        /** @default 10 */
                        limit?: number;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            topic: string;
                            records: {
                                partition: number;
                                offset: number;
                                /** @enum {string} */
                                outcome: "event" | "unmappable" | "leftOut";
                                event?: {
                                    [key: string]: unknown;
                                };
                                /** @description Why it is unmappable */
                                reason?: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/catalog": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The catalog in effect */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            version: number;
                            /** @description False for a version that only a replay has tried */
                            applied: boolean;
                            /** @description It applies to periods that start from then; null is all periods */
                            effectiveAt: string | null;
                            /** @description The catalog as it was written */
                            catalog: {
                                [key: string]: unknown;
                            };
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        /** Apply a catalog */
        put: {
            parameters: {
                query?: {
                    /** @description When its meters and prices take effect; by default now. A plain date is UTC */
                    effective?: string | number;
                    /** @description The last applied version when the edit began, or 0 for none. If another has been applied since, the answer is 409 `catalogConflict` */
                    base?: number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        $schema?: string;
                        /** @description For the plans that do not name their own */
                        currency?: string;
                        meters?: {
                            [key: string]: {
                                /** @description The type of the events that feed this meter */
                                event: string | number;
                                /** @enum {string} */
                                aggregation: "sum" | "count" | "max" | "min" | "average" | "latest" | "countUnique" | "sumWithMultiplier" | "weightedSum" | "timeWeighted";
                                /** @description The property that holds the number; by default the event's quantity */
                                value?: string | number;
                                /** @description Stands in for a missing number */
                                default?: string | number;
                                /** @description countUnique: the property whose distinct values are counted */
                                unique?: string | number;
                                /** @description weightedSum: the property that each value is multiplied by */
                                weight?: string | number;
                                /** @description timeWeighted: the property that names what has a level of its own */
                                resource?: string | number;
                                /**
                                 * @description timeWeighted: the time for which a level of 1 is a quantity of 1; by default the cycle
                                 * @enum {string}
                                 */
                                unit?: "cycle" | "day" | "hour" | "second";
                                /** @description Scales the period's quantity */
                                multiplier?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                round?: {
                                    to: string | number;
                                    /** @enum {string} */
                                    mode: "up" | "down" | "nearest";
                                };
                                /** @description The least that an event counts for, after rounding */
                                eventMinimum?: string | number;
                                /**
                                 * @description Aggregate each window, then combine them by `rollup`
                                 * @enum {string}
                                 */
                                window?: "hour" | "day";
                                /** @enum {string} */
                                rollup?: "sum" | "max" | "average" | "percentile";
                                percentile?: string | number;
                            };
                        };
                        /** @description Unit prices that plans share */
                        priceTables?: {
                            [key: string]: {
                                /** @description The groupBy key whose value names a row */
                                by?: string | number;
                                /** @description By default the catalog's */
                                currency?: string;
                                /** @description The number of units that an amount is for; by default 1 */
                                per?: string | number;
                                /** @description By row, then by column: a unit amount */
                                rows: {
                                    [key: string]: {
                                        [key: string]: string | number | null;
                                    };
                                };
                            };
                        };
                        plans?: {
                            [key: string]: {
                                /** @description What invoices call it. No bill depends on it */
                                displayName?: string | number;
                                currency?: string;
                                /**
                                 * @default month
                                 * @enum {string}
                                 */
                                period?: "hour" | "day" | "week" | "month" | "quarter" | "year";
                                /** @description Per period */
                                fee?: string | number;
                                /**
                                 * @description With `advance`, the fee is invoiced when the period starts
                                 * @enum {string}
                                 */
                                feeTiming?: "arrears" | "advance";
                                /** @description Per period, fee included */
                                minimum?: string | number;
                                /**
                                 * @default postpaid
                                 * @enum {string}
                                 */
                                billingMode?: "postpaid" | "prepaid";
                                /** @description With false, time on this plan is never invoiced */
                                invoice?: boolean;
                                /** @description A grant that renews each period */
                                credit?: {
                                    amount: string | number;
                                    charges?: (string | number)[];
                                    /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                    where?: {
                                        [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                            gt?: string | number;
                                            gte?: string | number;
                                            lt?: string | number;
                                            lte?: string | number;
                                            not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                            exists?: boolean;
                                        };
                                    };
                                };
                                /** @description What enforcement does while it cannot reach Meterline */
                                enforcement?: {
                                    /**
                                     * @description A customer's own setting comes before it
                                     * @enum {string}
                                     */
                                    onOutage?: "admit" | "refuse";
                                    /** @description The most money that one process admits for a customer in an outage */
                                    failOpenAmount?: string | number;
                                };
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                        };
                        /** @description For usage outside any subscription */
                        defaultPlan?: string | number;
                        /** @default {} */
                        invoicing?: {
                            /** @default PT24H */
                            grace?: string;
                            /**
                             * @default auto
                             * @enum {string}
                             */
                            finalize?: "auto" | "manual";
                            /**
                             * @description From an invoice's issue to its due date
                             * @default P30D
                             */
                            dueIn?: string;
                            /** @description Reservations are denied once an invoice has been overdue for this long. By default they never are */
                            blockOverdueAfter?: string;
                            /**
                             * @description Stripe charges the saved payment method, or sends the invoice to be paid by its due date
                             * @default charge
                             * @enum {string}
                             */
                            stripeCollection?: "charge" | "send";
                        };
                        /** @description You, as your invoices name you */
                        seller?: {
                            name: string | number;
                            /** @description A VAT number starts with its country's prefix */
                            taxId?: string | number;
                            address?: {
                                line1?: string | number;
                                line2?: string | number;
                                city?: string | number;
                                postalCode?: string | number;
                                region?: string | number;
                                country?: string;
                            };
                            /** @description Printed under the totals, such as how to pay and your register entry */
                            note?: string;
                            /** @description A PNG of at most 256 KB and 2 million pixels, as a data URL */
                            logo?: string;
                        };
                        /** @description By code. A customer's `billing` chooses among them */
                        taxes?: {
                            [key: string]: {
                                /** @description As invoices print it. By default its code */
                                name?: string | number;
                                /** @description 19 is 19% */
                                percent: string | number;
                            };
                        };
                        /** @default [] */
                        webhooks?: {
                            /** Format: uri */
                            url: string;
                            /**
                             * @default [
                             *       "invoice.finalized",
                             *       "alert.triggered",
                             *       "wallet.topUpDue",
                             *       "invoice.overdue",
                             *       "wallet.topUpFailed"
                             *     ]
                             */
                            events?: ("invoice.finalized" | "alert.triggered" | "wallet.topUpDue" | "invoice.overdue" | "wallet.topUpFailed")[];
                            /**
                             * @description The environment variable that holds the signing secrets. Its name starts with METERLINE_WEBHOOK_
                             * @default METERLINE_WEBHOOK_SECRET
                             */
                            secretEnv?: string;
                        }[];
                        alerts?: {
                            id: string | number;
                            /** @enum {string} */
                            on: "spend" | "quantity" | "balance";
                            /** @description Required on quantity. On spend, it leaves out the other meters' charges */
                            meter?: string | number;
                            thresholds: (string | number)[];
                        }[];
                        sources?: {
                            [key: string]: {
                                topic: string;
                                startAt?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @default {} */
                                map?: {
                                    id?: string;
                                    customer?: string;
                                    type?: string;
                                    time?: string;
                                    source?: string;
                                    quantity?: string;
                                };
                                defaults?: {
                                    customer?: string | number;
                                    type?: string | number;
                                    source?: string | number;
                                    quantity?: string | number;
                                };
                                /** @default {} */
                                properties?: {
                                    [key: string]: string;
                                };
                            };
                        };
                        /** @description Imported when applied; no part of the version */
                        subscriptions?: {
                            overrides?: {
                                fee?: string | number;
                                minimum?: string | number;
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                            discounts?: {
                                percent: string | number;
                                /** @description By default all usage */
                                charges?: (string | number)[];
                                /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @description Applies to periods that start before this time */
                                until?: string | number;
                            }[];
                            /** @description Raises the price of every charge */
                            markupPercent?: string | number;
                            /** @description Enforcement refuses usage that would cost more in a period */
                            spendLimit?: string | number;
                            /** @description Nothing is due before this time, at which the first paid cycle starts */
                            trialEnd?: string | number;
                            /** @description Unbilled usage that reaches this amount is invoiced at once */
                            invoiceThreshold?: string | number;
                            /** @description Of an add-on; 1 by default */
                            quantity?: string | number;
                            /** @description It runs beside the main plan, in its cycles and on its invoices */
                            addOn?: boolean;
                            customer: string | number;
                            plan: string | number;
                            start: string | number;
                            end?: string | number;
                            timezone?: string;
                        }[];
                    };
                    "application/yaml": {
                        $schema?: string;
                        /** @description For the plans that do not name their own */
                        currency?: string;
                        meters?: {
                            [key: string]: {
                                /** @description The type of the events that feed this meter */
                                event: string | number;
                                /** @enum {string} */
                                aggregation: "sum" | "count" | "max" | "min" | "average" | "latest" | "countUnique" | "sumWithMultiplier" | "weightedSum" | "timeWeighted";
                                /** @description The property that holds the number; by default the event's quantity */
                                value?: string | number;
                                /** @description Stands in for a missing number */
                                default?: string | number;
                                /** @description countUnique: the property whose distinct values are counted */
                                unique?: string | number;
                                /** @description weightedSum: the property that each value is multiplied by */
                                weight?: string | number;
                                /** @description timeWeighted: the property that names what has a level of its own */
                                resource?: string | number;
                                /**
                                 * @description timeWeighted: the time for which a level of 1 is a quantity of 1; by default the cycle
                                 * @enum {string}
                                 */
                                unit?: "cycle" | "day" | "hour" | "second";
                                /** @description Scales the period's quantity */
                                multiplier?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                round?: {
                                    to: string | number;
                                    /** @enum {string} */
                                    mode: "up" | "down" | "nearest";
                                };
                                /** @description The least that an event counts for, after rounding */
                                eventMinimum?: string | number;
                                /**
                                 * @description Aggregate each window, then combine them by `rollup`
                                 * @enum {string}
                                 */
                                window?: "hour" | "day";
                                /** @enum {string} */
                                rollup?: "sum" | "max" | "average" | "percentile";
                                percentile?: string | number;
                            };
                        };
                        /** @description Unit prices that plans share */
                        priceTables?: {
                            [key: string]: {
                                /** @description The groupBy key whose value names a row */
                                by?: string | number;
                                /** @description By default the catalog's */
                                currency?: string;
                                /** @description The number of units that an amount is for; by default 1 */
                                per?: string | number;
                                /** @description By row, then by column: a unit amount */
                                rows: {
                                    [key: string]: {
                                        [key: string]: string | number | null;
                                    };
                                };
                            };
                        };
                        plans?: {
                            [key: string]: {
                                /** @description What invoices call it. No bill depends on it */
                                displayName?: string | number;
                                currency?: string;
                                /**
                                 * @default month
                                 * @enum {string}
                                 */
                                period?: "hour" | "day" | "week" | "month" | "quarter" | "year";
                                /** @description Per period */
                                fee?: string | number;
                                /**
                                 * @description With `advance`, the fee is invoiced when the period starts
                                 * @enum {string}
                                 */
                                feeTiming?: "arrears" | "advance";
                                /** @description Per period, fee included */
                                minimum?: string | number;
                                /**
                                 * @default postpaid
                                 * @enum {string}
                                 */
                                billingMode?: "postpaid" | "prepaid";
                                /** @description With false, time on this plan is never invoiced */
                                invoice?: boolean;
                                /** @description A grant that renews each period */
                                credit?: {
                                    amount: string | number;
                                    charges?: (string | number)[];
                                    /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                    where?: {
                                        [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                            gt?: string | number;
                                            gte?: string | number;
                                            lt?: string | number;
                                            lte?: string | number;
                                            not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                            exists?: boolean;
                                        };
                                    };
                                };
                                /** @description What enforcement does while it cannot reach Meterline */
                                enforcement?: {
                                    /**
                                     * @description A customer's own setting comes before it
                                     * @enum {string}
                                     */
                                    onOutage?: "admit" | "refuse";
                                    /** @description The most money that one process admits for a customer in an outage */
                                    failOpenAmount?: string | number;
                                };
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                        };
                        /** @description For usage outside any subscription */
                        defaultPlan?: string | number;
                        /** @default {} */
                        invoicing?: {
                            /** @default PT24H */
                            grace?: string;
                            /**
                             * @default auto
                             * @enum {string}
                             */
                            finalize?: "auto" | "manual";
                            /**
                             * @description From an invoice's issue to its due date
                             * @default P30D
                             */
                            dueIn?: string;
                            /** @description Reservations are denied once an invoice has been overdue for this long. By default they never are */
                            blockOverdueAfter?: string;
                            /**
                             * @description Stripe charges the saved payment method, or sends the invoice to be paid by its due date
                             * @default charge
                             * @enum {string}
                             */
                            stripeCollection?: "charge" | "send";
                        };
                        /** @description You, as your invoices name you */
                        seller?: {
                            name: string | number;
                            /** @description A VAT number starts with its country's prefix */
                            taxId?: string | number;
                            address?: {
                                line1?: string | number;
                                line2?: string | number;
                                city?: string | number;
                                postalCode?: string | number;
                                region?: string | number;
                                country?: string;
                            };
                            /** @description Printed under the totals, such as how to pay and your register entry */
                            note?: string;
                            /** @description A PNG of at most 256 KB and 2 million pixels, as a data URL */
                            logo?: string;
                        };
                        /** @description By code. A customer's `billing` chooses among them */
                        taxes?: {
                            [key: string]: {
                                /** @description As invoices print it. By default its code */
                                name?: string | number;
                                /** @description 19 is 19% */
                                percent: string | number;
                            };
                        };
                        /** @default [] */
                        webhooks?: {
                            /** Format: uri */
                            url: string;
                            /**
                             * @default [
                             *       "invoice.finalized",
                             *       "alert.triggered",
                             *       "wallet.topUpDue",
                             *       "invoice.overdue",
                             *       "wallet.topUpFailed"
                             *     ]
                             */
                            events?: ("invoice.finalized" | "alert.triggered" | "wallet.topUpDue" | "invoice.overdue" | "wallet.topUpFailed")[];
                            /**
                             * @description The environment variable that holds the signing secrets. Its name starts with METERLINE_WEBHOOK_
                             * @default METERLINE_WEBHOOK_SECRET
                             */
                            secretEnv?: string;
                        }[];
                        alerts?: {
                            id: string | number;
                            /** @enum {string} */
                            on: "spend" | "quantity" | "balance";
                            /** @description Required on quantity. On spend, it leaves out the other meters' charges */
                            meter?: string | number;
                            thresholds: (string | number)[];
                        }[];
                        sources?: {
                            [key: string]: {
                                topic: string;
                                startAt?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @default {} */
                                map?: {
                                    id?: string;
                                    customer?: string;
                                    type?: string;
                                    time?: string;
                                    source?: string;
                                    quantity?: string;
                                };
                                defaults?: {
                                    customer?: string | number;
                                    type?: string | number;
                                    source?: string | number;
                                    quantity?: string | number;
                                };
                                /** @default {} */
                                properties?: {
                                    [key: string]: string;
                                };
                            };
                        };
                        /** @description Imported when applied; no part of the version */
                        subscriptions?: {
                            overrides?: {
                                fee?: string | number;
                                minimum?: string | number;
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                            discounts?: {
                                percent: string | number;
                                /** @description By default all usage */
                                charges?: (string | number)[];
                                /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @description Applies to periods that start before this time */
                                until?: string | number;
                            }[];
                            /** @description Raises the price of every charge */
                            markupPercent?: string | number;
                            /** @description Enforcement refuses usage that would cost more in a period */
                            spendLimit?: string | number;
                            /** @description Nothing is due before this time, at which the first paid cycle starts */
                            trialEnd?: string | number;
                            /** @description Unbilled usage that reaches this amount is invoiced at once */
                            invoiceThreshold?: string | number;
                            /** @description Of an add-on; 1 by default */
                            quantity?: string | number;
                            /** @description It runs beside the main plan, in its cycles and on its invoices */
                            addOn?: boolean;
                            customer: string | number;
                            plan: string | number;
                            start: string | number;
                            end?: string | number;
                            timezone?: string;
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            version: number;
                            /** @description False when the catalog equals the version that is in effect at its date */
                            changed: boolean;
                            /** @description It applies to periods that start from then; null is all periods */
                            effectiveAt: string | null;
                            /** @description The versions whose date is still to come */
                            readonly scheduled: {
                                version: number;
                                /** Format: date-time */
                                effectiveAt: string;
                            }[];
                            /** @description The open periods that keep an older version, until a replay that names this one */
                            keptPeriods: {
                                count: number;
                                readonly first: {
                                    customer: string;
                                    /** Format: date-time */
                                    periodStart: string;
                                    catalogVersion: number;
                                }[];
                            };
                            subscriptions: {
                                imported: number;
                                readonly replayJobIds: string[];
                            };
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/catalog/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the versions */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    order?: "oldest" | "newest";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                version: number;
                                /** @description False for a version that only a replay has tried */
                                applied: boolean;
                                /** @description It applies to periods that start from then; null is all periods */
                                effectiveAt: string | null;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/catalog/versions/{version}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One version of the catalog */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    version: number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            version: number;
                            /** @description False for a version that only a replay has tried */
                            applied: boolean;
                            /** @description It applies to periods that start from then; null is all periods */
                            effectiveAt: string | null;
                            /** @description The catalog as it was written */
                            catalog: {
                                [key: string]: unknown;
                            };
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/catalog/changes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What differs in meaning between two versions */
        get: {
            parameters: {
                query?: {
                    /** @description By default the one that was in force when `to` came */
                    from?: number;
                    /** @description By default the one in effect */
                    to?: number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description Null where no version was in force */
                            from: number | null;
                            count: number;
                            /** @description The first 1000 */
                            readonly changes: components["schemas"]["CatalogChange"][];
                            to: number;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/catalog/text": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The catalog as text to edit */
        get: {
            parameters: {
                query?: {
                    /** @description By default the catalog in effect */
                    version?: number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description YAML, without the comments and anchors of the file. Empty where no catalog is applied */
                            text: string;
                            /** @description The last version that was applied, or 0. Give it to `PUT /catalog` */
                            base: number;
                            scheduled: {
                                version: number;
                                /** Format: date-time */
                                effectiveAt: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/catalog/check": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * A catalog's faults by line, or else what it would change
         * @description It stores nothing. Only trying or applying a catalog checks it against the subscriptions.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        $schema?: string;
                        /** @description For the plans that do not name their own */
                        currency?: string;
                        meters?: {
                            [key: string]: {
                                /** @description The type of the events that feed this meter */
                                event: string | number;
                                /** @enum {string} */
                                aggregation: "sum" | "count" | "max" | "min" | "average" | "latest" | "countUnique" | "sumWithMultiplier" | "weightedSum" | "timeWeighted";
                                /** @description The property that holds the number; by default the event's quantity */
                                value?: string | number;
                                /** @description Stands in for a missing number */
                                default?: string | number;
                                /** @description countUnique: the property whose distinct values are counted */
                                unique?: string | number;
                                /** @description weightedSum: the property that each value is multiplied by */
                                weight?: string | number;
                                /** @description timeWeighted: the property that names what has a level of its own */
                                resource?: string | number;
                                /**
                                 * @description timeWeighted: the time for which a level of 1 is a quantity of 1; by default the cycle
                                 * @enum {string}
                                 */
                                unit?: "cycle" | "day" | "hour" | "second";
                                /** @description Scales the period's quantity */
                                multiplier?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                round?: {
                                    to: string | number;
                                    /** @enum {string} */
                                    mode: "up" | "down" | "nearest";
                                };
                                /** @description The least that an event counts for, after rounding */
                                eventMinimum?: string | number;
                                /**
                                 * @description Aggregate each window, then combine them by `rollup`
                                 * @enum {string}
                                 */
                                window?: "hour" | "day";
                                /** @enum {string} */
                                rollup?: "sum" | "max" | "average" | "percentile";
                                percentile?: string | number;
                            };
                        };
                        /** @description Unit prices that plans share */
                        priceTables?: {
                            [key: string]: {
                                /** @description The groupBy key whose value names a row */
                                by?: string | number;
                                /** @description By default the catalog's */
                                currency?: string;
                                /** @description The number of units that an amount is for; by default 1 */
                                per?: string | number;
                                /** @description By row, then by column: a unit amount */
                                rows: {
                                    [key: string]: {
                                        [key: string]: string | number | null;
                                    };
                                };
                            };
                        };
                        plans?: {
                            [key: string]: {
                                /** @description What invoices call it. No bill depends on it */
                                displayName?: string | number;
                                currency?: string;
                                /**
                                 * @default month
                                 * @enum {string}
                                 */
                                period?: "hour" | "day" | "week" | "month" | "quarter" | "year";
                                /** @description Per period */
                                fee?: string | number;
                                /**
                                 * @description With `advance`, the fee is invoiced when the period starts
                                 * @enum {string}
                                 */
                                feeTiming?: "arrears" | "advance";
                                /** @description Per period, fee included */
                                minimum?: string | number;
                                /**
                                 * @default postpaid
                                 * @enum {string}
                                 */
                                billingMode?: "postpaid" | "prepaid";
                                /** @description With false, time on this plan is never invoiced */
                                invoice?: boolean;
                                /** @description A grant that renews each period */
                                credit?: {
                                    amount: string | number;
                                    charges?: (string | number)[];
                                    /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                    where?: {
                                        [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                            gt?: string | number;
                                            gte?: string | number;
                                            lt?: string | number;
                                            lte?: string | number;
                                            not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                            exists?: boolean;
                                        };
                                    };
                                };
                                /** @description What enforcement does while it cannot reach Meterline */
                                enforcement?: {
                                    /**
                                     * @description A customer's own setting comes before it
                                     * @enum {string}
                                     */
                                    onOutage?: "admit" | "refuse";
                                    /** @description The most money that one process admits for a customer in an outage */
                                    failOpenAmount?: string | number;
                                };
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                        };
                        /** @description For usage outside any subscription */
                        defaultPlan?: string | number;
                        /** @default {} */
                        invoicing?: {
                            /** @default PT24H */
                            grace?: string;
                            /**
                             * @default auto
                             * @enum {string}
                             */
                            finalize?: "auto" | "manual";
                            /**
                             * @description From an invoice's issue to its due date
                             * @default P30D
                             */
                            dueIn?: string;
                            /** @description Reservations are denied once an invoice has been overdue for this long. By default they never are */
                            blockOverdueAfter?: string;
                            /**
                             * @description Stripe charges the saved payment method, or sends the invoice to be paid by its due date
                             * @default charge
                             * @enum {string}
                             */
                            stripeCollection?: "charge" | "send";
                        };
                        /** @description You, as your invoices name you */
                        seller?: {
                            name: string | number;
                            /** @description A VAT number starts with its country's prefix */
                            taxId?: string | number;
                            address?: {
                                line1?: string | number;
                                line2?: string | number;
                                city?: string | number;
                                postalCode?: string | number;
                                region?: string | number;
                                country?: string;
                            };
                            /** @description Printed under the totals, such as how to pay and your register entry */
                            note?: string;
                            /** @description A PNG of at most 256 KB and 2 million pixels, as a data URL */
                            logo?: string;
                        };
                        /** @description By code. A customer's `billing` chooses among them */
                        taxes?: {
                            [key: string]: {
                                /** @description As invoices print it. By default its code */
                                name?: string | number;
                                /** @description 19 is 19% */
                                percent: string | number;
                            };
                        };
                        /** @default [] */
                        webhooks?: {
                            /** Format: uri */
                            url: string;
                            /**
                             * @default [
                             *       "invoice.finalized",
                             *       "alert.triggered",
                             *       "wallet.topUpDue",
                             *       "invoice.overdue",
                             *       "wallet.topUpFailed"
                             *     ]
                             */
                            events?: ("invoice.finalized" | "alert.triggered" | "wallet.topUpDue" | "invoice.overdue" | "wallet.topUpFailed")[];
                            /**
                             * @description The environment variable that holds the signing secrets. Its name starts with METERLINE_WEBHOOK_
                             * @default METERLINE_WEBHOOK_SECRET
                             */
                            secretEnv?: string;
                        }[];
                        alerts?: {
                            id: string | number;
                            /** @enum {string} */
                            on: "spend" | "quantity" | "balance";
                            /** @description Required on quantity. On spend, it leaves out the other meters' charges */
                            meter?: string | number;
                            thresholds: (string | number)[];
                        }[];
                        sources?: {
                            [key: string]: {
                                topic: string;
                                startAt?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @default {} */
                                map?: {
                                    id?: string;
                                    customer?: string;
                                    type?: string;
                                    time?: string;
                                    source?: string;
                                    quantity?: string;
                                };
                                defaults?: {
                                    customer?: string | number;
                                    type?: string | number;
                                    source?: string | number;
                                    quantity?: string | number;
                                };
                                /** @default {} */
                                properties?: {
                                    [key: string]: string;
                                };
                            };
                        };
                        /** @description Imported when applied; no part of the version */
                        subscriptions?: {
                            overrides?: {
                                fee?: string | number;
                                minimum?: string | number;
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                            discounts?: {
                                percent: string | number;
                                /** @description By default all usage */
                                charges?: (string | number)[];
                                /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @description Applies to periods that start before this time */
                                until?: string | number;
                            }[];
                            /** @description Raises the price of every charge */
                            markupPercent?: string | number;
                            /** @description Enforcement refuses usage that would cost more in a period */
                            spendLimit?: string | number;
                            /** @description Nothing is due before this time, at which the first paid cycle starts */
                            trialEnd?: string | number;
                            /** @description Unbilled usage that reaches this amount is invoiced at once */
                            invoiceThreshold?: string | number;
                            /** @description Of an add-on; 1 by default */
                            quantity?: string | number;
                            /** @description It runs beside the main plan, in its cycles and on its invoices */
                            addOn?: boolean;
                            customer: string | number;
                            plan: string | number;
                            start: string | number;
                            end?: string | number;
                            timezone?: string;
                        }[];
                    };
                    "application/yaml": {
                        $schema?: string;
                        /** @description For the plans that do not name their own */
                        currency?: string;
                        meters?: {
                            [key: string]: {
                                /** @description The type of the events that feed this meter */
                                event: string | number;
                                /** @enum {string} */
                                aggregation: "sum" | "count" | "max" | "min" | "average" | "latest" | "countUnique" | "sumWithMultiplier" | "weightedSum" | "timeWeighted";
                                /** @description The property that holds the number; by default the event's quantity */
                                value?: string | number;
                                /** @description Stands in for a missing number */
                                default?: string | number;
                                /** @description countUnique: the property whose distinct values are counted */
                                unique?: string | number;
                                /** @description weightedSum: the property that each value is multiplied by */
                                weight?: string | number;
                                /** @description timeWeighted: the property that names what has a level of its own */
                                resource?: string | number;
                                /**
                                 * @description timeWeighted: the time for which a level of 1 is a quantity of 1; by default the cycle
                                 * @enum {string}
                                 */
                                unit?: "cycle" | "day" | "hour" | "second";
                                /** @description Scales the period's quantity */
                                multiplier?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                round?: {
                                    to: string | number;
                                    /** @enum {string} */
                                    mode: "up" | "down" | "nearest";
                                };
                                /** @description The least that an event counts for, after rounding */
                                eventMinimum?: string | number;
                                /**
                                 * @description Aggregate each window, then combine them by `rollup`
                                 * @enum {string}
                                 */
                                window?: "hour" | "day";
                                /** @enum {string} */
                                rollup?: "sum" | "max" | "average" | "percentile";
                                percentile?: string | number;
                            };
                        };
                        /** @description Unit prices that plans share */
                        priceTables?: {
                            [key: string]: {
                                /** @description The groupBy key whose value names a row */
                                by?: string | number;
                                /** @description By default the catalog's */
                                currency?: string;
                                /** @description The number of units that an amount is for; by default 1 */
                                per?: string | number;
                                /** @description By row, then by column: a unit amount */
                                rows: {
                                    [key: string]: {
                                        [key: string]: string | number | null;
                                    };
                                };
                            };
                        };
                        plans?: {
                            [key: string]: {
                                /** @description What invoices call it. No bill depends on it */
                                displayName?: string | number;
                                currency?: string;
                                /**
                                 * @default month
                                 * @enum {string}
                                 */
                                period?: "hour" | "day" | "week" | "month" | "quarter" | "year";
                                /** @description Per period */
                                fee?: string | number;
                                /**
                                 * @description With `advance`, the fee is invoiced when the period starts
                                 * @enum {string}
                                 */
                                feeTiming?: "arrears" | "advance";
                                /** @description Per period, fee included */
                                minimum?: string | number;
                                /**
                                 * @default postpaid
                                 * @enum {string}
                                 */
                                billingMode?: "postpaid" | "prepaid";
                                /** @description With false, time on this plan is never invoiced */
                                invoice?: boolean;
                                /** @description A grant that renews each period */
                                credit?: {
                                    amount: string | number;
                                    charges?: (string | number)[];
                                    /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                    where?: {
                                        [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                            gt?: string | number;
                                            gte?: string | number;
                                            lt?: string | number;
                                            lte?: string | number;
                                            not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                            exists?: boolean;
                                        };
                                    };
                                };
                                /** @description What enforcement does while it cannot reach Meterline */
                                enforcement?: {
                                    /**
                                     * @description A customer's own setting comes before it
                                     * @enum {string}
                                     */
                                    onOutage?: "admit" | "refuse";
                                    /** @description The most money that one process admits for a customer in an outage */
                                    failOpenAmount?: string | number;
                                };
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                        };
                        /** @description For usage outside any subscription */
                        defaultPlan?: string | number;
                        /** @default {} */
                        invoicing?: {
                            /** @default PT24H */
                            grace?: string;
                            /**
                             * @default auto
                             * @enum {string}
                             */
                            finalize?: "auto" | "manual";
                            /**
                             * @description From an invoice's issue to its due date
                             * @default P30D
                             */
                            dueIn?: string;
                            /** @description Reservations are denied once an invoice has been overdue for this long. By default they never are */
                            blockOverdueAfter?: string;
                            /**
                             * @description Stripe charges the saved payment method, or sends the invoice to be paid by its due date
                             * @default charge
                             * @enum {string}
                             */
                            stripeCollection?: "charge" | "send";
                        };
                        /** @description You, as your invoices name you */
                        seller?: {
                            name: string | number;
                            /** @description A VAT number starts with its country's prefix */
                            taxId?: string | number;
                            address?: {
                                line1?: string | number;
                                line2?: string | number;
                                city?: string | number;
                                postalCode?: string | number;
                                region?: string | number;
                                country?: string;
                            };
                            /** @description Printed under the totals, such as how to pay and your register entry */
                            note?: string;
                            /** @description A PNG of at most 256 KB and 2 million pixels, as a data URL */
                            logo?: string;
                        };
                        /** @description By code. A customer's `billing` chooses among them */
                        taxes?: {
                            [key: string]: {
                                /** @description As invoices print it. By default its code */
                                name?: string | number;
                                /** @description 19 is 19% */
                                percent: string | number;
                            };
                        };
                        /** @default [] */
                        webhooks?: {
                            /** Format: uri */
                            url: string;
                            /**
                             * @default [
                             *       "invoice.finalized",
                             *       "alert.triggered",
                             *       "wallet.topUpDue",
                             *       "invoice.overdue",
                             *       "wallet.topUpFailed"
                             *     ]
                             */
                            events?: ("invoice.finalized" | "alert.triggered" | "wallet.topUpDue" | "invoice.overdue" | "wallet.topUpFailed")[];
                            /**
                             * @description The environment variable that holds the signing secrets. Its name starts with METERLINE_WEBHOOK_
                             * @default METERLINE_WEBHOOK_SECRET
                             */
                            secretEnv?: string;
                        }[];
                        alerts?: {
                            id: string | number;
                            /** @enum {string} */
                            on: "spend" | "quantity" | "balance";
                            /** @description Required on quantity. On spend, it leaves out the other meters' charges */
                            meter?: string | number;
                            thresholds: (string | number)[];
                        }[];
                        sources?: {
                            [key: string]: {
                                topic: string;
                                startAt?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @default {} */
                                map?: {
                                    id?: string;
                                    customer?: string;
                                    type?: string;
                                    time?: string;
                                    source?: string;
                                    quantity?: string;
                                };
                                defaults?: {
                                    customer?: string | number;
                                    type?: string | number;
                                    source?: string | number;
                                    quantity?: string | number;
                                };
                                /** @default {} */
                                properties?: {
                                    [key: string]: string;
                                };
                            };
                        };
                        /** @description Imported when applied; no part of the version */
                        subscriptions?: {
                            overrides?: {
                                fee?: string | number;
                                minimum?: string | number;
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                            discounts?: {
                                percent: string | number;
                                /** @description By default all usage */
                                charges?: (string | number)[];
                                /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @description Applies to periods that start before this time */
                                until?: string | number;
                            }[];
                            /** @description Raises the price of every charge */
                            markupPercent?: string | number;
                            /** @description Enforcement refuses usage that would cost more in a period */
                            spendLimit?: string | number;
                            /** @description Nothing is due before this time, at which the first paid cycle starts */
                            trialEnd?: string | number;
                            /** @description Unbilled usage that reaches this amount is invoiced at once */
                            invoiceThreshold?: string | number;
                            /** @description Of an add-on; 1 by default */
                            quantity?: string | number;
                            /** @description It runs beside the main plan, in its cycles and on its invoices */
                            addOn?: boolean;
                            customer: string | number;
                            plan: string | number;
                            start: string | number;
                            end?: string | number;
                            timezone?: string;
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            problems: {
                                line: number | null;
                                path: string | null;
                                message: string;
                            }[];
                            /** @description The last version that was applied, or 0. Give it to `PUT /catalog` */
                            base: number;
                            /** @description How many it lists. Applying it imports them */
                            subscriptions: number;
                            /** @description From the catalog in effect. Null where there are problems */
                            difference: {
                                /** @description Null where no version was in force */
                                from: number | null;
                                count: number;
                                /** @description The first 1000 */
                                readonly changes: components["schemas"]["CatalogChange"][];
                            } | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/catalog/trials": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Find what a catalog would have billed in each customer's last whole cycle
         * @description It answers with a replay that changes no bill, and cannot be promoted.
         */
        post: {
            parameters: {
                query?: never;
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        $schema?: string;
                        /** @description For the plans that do not name their own */
                        currency?: string;
                        meters?: {
                            [key: string]: {
                                /** @description The type of the events that feed this meter */
                                event: string | number;
                                /** @enum {string} */
                                aggregation: "sum" | "count" | "max" | "min" | "average" | "latest" | "countUnique" | "sumWithMultiplier" | "weightedSum" | "timeWeighted";
                                /** @description The property that holds the number; by default the event's quantity */
                                value?: string | number;
                                /** @description Stands in for a missing number */
                                default?: string | number;
                                /** @description countUnique: the property whose distinct values are counted */
                                unique?: string | number;
                                /** @description weightedSum: the property that each value is multiplied by */
                                weight?: string | number;
                                /** @description timeWeighted: the property that names what has a level of its own */
                                resource?: string | number;
                                /**
                                 * @description timeWeighted: the time for which a level of 1 is a quantity of 1; by default the cycle
                                 * @enum {string}
                                 */
                                unit?: "cycle" | "day" | "hour" | "second";
                                /** @description Scales the period's quantity */
                                multiplier?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                round?: {
                                    to: string | number;
                                    /** @enum {string} */
                                    mode: "up" | "down" | "nearest";
                                };
                                /** @description The least that an event counts for, after rounding */
                                eventMinimum?: string | number;
                                /**
                                 * @description Aggregate each window, then combine them by `rollup`
                                 * @enum {string}
                                 */
                                window?: "hour" | "day";
                                /** @enum {string} */
                                rollup?: "sum" | "max" | "average" | "percentile";
                                percentile?: string | number;
                            };
                        };
                        /** @description Unit prices that plans share */
                        priceTables?: {
                            [key: string]: {
                                /** @description The groupBy key whose value names a row */
                                by?: string | number;
                                /** @description By default the catalog's */
                                currency?: string;
                                /** @description The number of units that an amount is for; by default 1 */
                                per?: string | number;
                                /** @description By row, then by column: a unit amount */
                                rows: {
                                    [key: string]: {
                                        [key: string]: string | number | null;
                                    };
                                };
                            };
                        };
                        plans?: {
                            [key: string]: {
                                /** @description What invoices call it. No bill depends on it */
                                displayName?: string | number;
                                currency?: string;
                                /**
                                 * @default month
                                 * @enum {string}
                                 */
                                period?: "hour" | "day" | "week" | "month" | "quarter" | "year";
                                /** @description Per period */
                                fee?: string | number;
                                /**
                                 * @description With `advance`, the fee is invoiced when the period starts
                                 * @enum {string}
                                 */
                                feeTiming?: "arrears" | "advance";
                                /** @description Per period, fee included */
                                minimum?: string | number;
                                /**
                                 * @default postpaid
                                 * @enum {string}
                                 */
                                billingMode?: "postpaid" | "prepaid";
                                /** @description With false, time on this plan is never invoiced */
                                invoice?: boolean;
                                /** @description A grant that renews each period */
                                credit?: {
                                    amount: string | number;
                                    charges?: (string | number)[];
                                    /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                    where?: {
                                        [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                            gt?: string | number;
                                            gte?: string | number;
                                            lt?: string | number;
                                            lte?: string | number;
                                            not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                            exists?: boolean;
                                        };
                                    };
                                };
                                /** @description What enforcement does while it cannot reach Meterline */
                                enforcement?: {
                                    /**
                                     * @description A customer's own setting comes before it
                                     * @enum {string}
                                     */
                                    onOutage?: "admit" | "refuse";
                                    /** @description The most money that one process admits for a customer in an outage */
                                    failOpenAmount?: string | number;
                                };
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                        };
                        /** @description For usage outside any subscription */
                        defaultPlan?: string | number;
                        /** @default {} */
                        invoicing?: {
                            /** @default PT24H */
                            grace?: string;
                            /**
                             * @default auto
                             * @enum {string}
                             */
                            finalize?: "auto" | "manual";
                            /**
                             * @description From an invoice's issue to its due date
                             * @default P30D
                             */
                            dueIn?: string;
                            /** @description Reservations are denied once an invoice has been overdue for this long. By default they never are */
                            blockOverdueAfter?: string;
                            /**
                             * @description Stripe charges the saved payment method, or sends the invoice to be paid by its due date
                             * @default charge
                             * @enum {string}
                             */
                            stripeCollection?: "charge" | "send";
                        };
                        /** @description You, as your invoices name you */
                        seller?: {
                            name: string | number;
                            /** @description A VAT number starts with its country's prefix */
                            taxId?: string | number;
                            address?: {
                                line1?: string | number;
                                line2?: string | number;
                                city?: string | number;
                                postalCode?: string | number;
                                region?: string | number;
                                country?: string;
                            };
                            /** @description Printed under the totals, such as how to pay and your register entry */
                            note?: string;
                            /** @description A PNG of at most 256 KB and 2 million pixels, as a data URL */
                            logo?: string;
                        };
                        /** @description By code. A customer's `billing` chooses among them */
                        taxes?: {
                            [key: string]: {
                                /** @description As invoices print it. By default its code */
                                name?: string | number;
                                /** @description 19 is 19% */
                                percent: string | number;
                            };
                        };
                        /** @default [] */
                        webhooks?: {
                            /** Format: uri */
                            url: string;
                            /**
                             * @default [
                             *       "invoice.finalized",
                             *       "alert.triggered",
                             *       "wallet.topUpDue",
                             *       "invoice.overdue",
                             *       "wallet.topUpFailed"
                             *     ]
                             */
                            events?: ("invoice.finalized" | "alert.triggered" | "wallet.topUpDue" | "invoice.overdue" | "wallet.topUpFailed")[];
                            /**
                             * @description The environment variable that holds the signing secrets. Its name starts with METERLINE_WEBHOOK_
                             * @default METERLINE_WEBHOOK_SECRET
                             */
                            secretEnv?: string;
                        }[];
                        alerts?: {
                            id: string | number;
                            /** @enum {string} */
                            on: "spend" | "quantity" | "balance";
                            /** @description Required on quantity. On spend, it leaves out the other meters' charges */
                            meter?: string | number;
                            thresholds: (string | number)[];
                        }[];
                        sources?: {
                            [key: string]: {
                                topic: string;
                                startAt?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @default {} */
                                map?: {
                                    id?: string;
                                    customer?: string;
                                    type?: string;
                                    time?: string;
                                    source?: string;
                                    quantity?: string;
                                };
                                defaults?: {
                                    customer?: string | number;
                                    type?: string | number;
                                    source?: string | number;
                                    quantity?: string | number;
                                };
                                /** @default {} */
                                properties?: {
                                    [key: string]: string;
                                };
                            };
                        };
                        /** @description Imported when applied; no part of the version */
                        subscriptions?: {
                            overrides?: {
                                fee?: string | number;
                                minimum?: string | number;
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                            discounts?: {
                                percent: string | number;
                                /** @description By default all usage */
                                charges?: (string | number)[];
                                /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @description Applies to periods that start before this time */
                                until?: string | number;
                            }[];
                            /** @description Raises the price of every charge */
                            markupPercent?: string | number;
                            /** @description Enforcement refuses usage that would cost more in a period */
                            spendLimit?: string | number;
                            /** @description Nothing is due before this time, at which the first paid cycle starts */
                            trialEnd?: string | number;
                            /** @description Unbilled usage that reaches this amount is invoiced at once */
                            invoiceThreshold?: string | number;
                            /** @description Of an add-on; 1 by default */
                            quantity?: string | number;
                            /** @description It runs beside the main plan, in its cycles and on its invoices */
                            addOn?: boolean;
                            customer: string | number;
                            plan: string | number;
                            start: string | number;
                            end?: string | number;
                            timezone?: string;
                        }[];
                    };
                    "application/yaml": {
                        $schema?: string;
                        /** @description For the plans that do not name their own */
                        currency?: string;
                        meters?: {
                            [key: string]: {
                                /** @description The type of the events that feed this meter */
                                event: string | number;
                                /** @enum {string} */
                                aggregation: "sum" | "count" | "max" | "min" | "average" | "latest" | "countUnique" | "sumWithMultiplier" | "weightedSum" | "timeWeighted";
                                /** @description The property that holds the number; by default the event's quantity */
                                value?: string | number;
                                /** @description Stands in for a missing number */
                                default?: string | number;
                                /** @description countUnique: the property whose distinct values are counted */
                                unique?: string | number;
                                /** @description weightedSum: the property that each value is multiplied by */
                                weight?: string | number;
                                /** @description timeWeighted: the property that names what has a level of its own */
                                resource?: string | number;
                                /**
                                 * @description timeWeighted: the time for which a level of 1 is a quantity of 1; by default the cycle
                                 * @enum {string}
                                 */
                                unit?: "cycle" | "day" | "hour" | "second";
                                /** @description Scales the period's quantity */
                                multiplier?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                round?: {
                                    to: string | number;
                                    /** @enum {string} */
                                    mode: "up" | "down" | "nearest";
                                };
                                /** @description The least that an event counts for, after rounding */
                                eventMinimum?: string | number;
                                /**
                                 * @description Aggregate each window, then combine them by `rollup`
                                 * @enum {string}
                                 */
                                window?: "hour" | "day";
                                /** @enum {string} */
                                rollup?: "sum" | "max" | "average" | "percentile";
                                percentile?: string | number;
                            };
                        };
                        /** @description Unit prices that plans share */
                        priceTables?: {
                            [key: string]: {
                                /** @description The groupBy key whose value names a row */
                                by?: string | number;
                                /** @description By default the catalog's */
                                currency?: string;
                                /** @description The number of units that an amount is for; by default 1 */
                                per?: string | number;
                                /** @description By row, then by column: a unit amount */
                                rows: {
                                    [key: string]: {
                                        [key: string]: string | number | null;
                                    };
                                };
                            };
                        };
                        plans?: {
                            [key: string]: {
                                /** @description What invoices call it. No bill depends on it */
                                displayName?: string | number;
                                currency?: string;
                                /**
                                 * @default month
                                 * @enum {string}
                                 */
                                period?: "hour" | "day" | "week" | "month" | "quarter" | "year";
                                /** @description Per period */
                                fee?: string | number;
                                /**
                                 * @description With `advance`, the fee is invoiced when the period starts
                                 * @enum {string}
                                 */
                                feeTiming?: "arrears" | "advance";
                                /** @description Per period, fee included */
                                minimum?: string | number;
                                /**
                                 * @default postpaid
                                 * @enum {string}
                                 */
                                billingMode?: "postpaid" | "prepaid";
                                /** @description With false, time on this plan is never invoiced */
                                invoice?: boolean;
                                /** @description A grant that renews each period */
                                credit?: {
                                    amount: string | number;
                                    charges?: (string | number)[];
                                    /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                    where?: {
                                        [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                            gt?: string | number;
                                            gte?: string | number;
                                            lt?: string | number;
                                            lte?: string | number;
                                            not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                            exists?: boolean;
                                        };
                                    };
                                };
                                /** @description What enforcement does while it cannot reach Meterline */
                                enforcement?: {
                                    /**
                                     * @description A customer's own setting comes before it
                                     * @enum {string}
                                     */
                                    onOutage?: "admit" | "refuse";
                                    /** @description The most money that one process admits for a customer in an outage */
                                    failOpenAmount?: string | number;
                                };
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                        };
                        /** @description For usage outside any subscription */
                        defaultPlan?: string | number;
                        /** @default {} */
                        invoicing?: {
                            /** @default PT24H */
                            grace?: string;
                            /**
                             * @default auto
                             * @enum {string}
                             */
                            finalize?: "auto" | "manual";
                            /**
                             * @description From an invoice's issue to its due date
                             * @default P30D
                             */
                            dueIn?: string;
                            /** @description Reservations are denied once an invoice has been overdue for this long. By default they never are */
                            blockOverdueAfter?: string;
                            /**
                             * @description Stripe charges the saved payment method, or sends the invoice to be paid by its due date
                             * @default charge
                             * @enum {string}
                             */
                            stripeCollection?: "charge" | "send";
                        };
                        /** @description You, as your invoices name you */
                        seller?: {
                            name: string | number;
                            /** @description A VAT number starts with its country's prefix */
                            taxId?: string | number;
                            address?: {
                                line1?: string | number;
                                line2?: string | number;
                                city?: string | number;
                                postalCode?: string | number;
                                region?: string | number;
                                country?: string;
                            };
                            /** @description Printed under the totals, such as how to pay and your register entry */
                            note?: string;
                            /** @description A PNG of at most 256 KB and 2 million pixels, as a data URL */
                            logo?: string;
                        };
                        /** @description By code. A customer's `billing` chooses among them */
                        taxes?: {
                            [key: string]: {
                                /** @description As invoices print it. By default its code */
                                name?: string | number;
                                /** @description 19 is 19% */
                                percent: string | number;
                            };
                        };
                        /** @default [] */
                        webhooks?: {
                            /** Format: uri */
                            url: string;
                            /**
                             * @default [
                             *       "invoice.finalized",
                             *       "alert.triggered",
                             *       "wallet.topUpDue",
                             *       "invoice.overdue",
                             *       "wallet.topUpFailed"
                             *     ]
                             */
                            events?: ("invoice.finalized" | "alert.triggered" | "wallet.topUpDue" | "invoice.overdue" | "wallet.topUpFailed")[];
                            /**
                             * @description The environment variable that holds the signing secrets. Its name starts with METERLINE_WEBHOOK_
                             * @default METERLINE_WEBHOOK_SECRET
                             */
                            secretEnv?: string;
                        }[];
                        alerts?: {
                            id: string | number;
                            /** @enum {string} */
                            on: "spend" | "quantity" | "balance";
                            /** @description Required on quantity. On spend, it leaves out the other meters' charges */
                            meter?: string | number;
                            thresholds: (string | number)[];
                        }[];
                        sources?: {
                            [key: string]: {
                                topic: string;
                                startAt?: string | number;
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @default {} */
                                map?: {
                                    id?: string;
                                    customer?: string;
                                    type?: string;
                                    time?: string;
                                    source?: string;
                                    quantity?: string;
                                };
                                defaults?: {
                                    customer?: string | number;
                                    type?: string | number;
                                    source?: string | number;
                                    quantity?: string | number;
                                };
                                /** @default {} */
                                properties?: {
                                    [key: string]: string;
                                };
                            };
                        };
                        /** @description Imported when applied; no part of the version */
                        subscriptions?: {
                            overrides?: {
                                fee?: string | number;
                                minimum?: string | number;
                                charges?: {
                                    [key: string]: {
                                        /** @description What invoices call it. No bill depends on it */
                                        displayName?: string | number;
                                        /** @description By default the charge's name */
                                        meter?: string | number;
                                        enabled?: boolean;
                                        unlimited?: boolean;
                                        /** @description Units included in each period, for each group */
                                        allowance?: string | number;
                                        /**
                                         * @description By default bill where there is a price, and block where there is none
                                         * @enum {string}
                                         */
                                        overage?: "bill" | "block";
                                        /** @description Money per period, all groups together */
                                        minimum?: string | number;
                                        /** @description Money per period, all groups together */
                                        maximum?: string | number;
                                        /** @description Each group has its own allowance, tiers and line */
                                        groupBy?: (string | number)[];
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                        /** @description What the usage costs you. It is on no invoice */
                                        cost?: {
                                            price?: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                            /** @description By group and by date; the first `where` that matches wins */
                                            prices?: {
                                                where?: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                from?: string | number;
                                                price: {
                                                    /** @enum {string} */
                                                    model: "flat";
                                                    amount: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "unit";
                                                    unitAmount: string | number;
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "graduated";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "volume";
                                                    tiers: {
                                                        /** @description Inclusive; null in the last tier */
                                                        upTo: string | number | null;
                                                        unitAmount?: string | number;
                                                        flatAmount?: string | number;
                                                    }[];
                                                    per?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "package";
                                                    size: string | number;
                                                    amount: string | number;
                                                    freeUnits?: string | number;
                                                } | {
                                                    /** @enum {string} */
                                                    model: "percentage";
                                                    /** @description 2.9 is 2.9% */
                                                    rate: string | number;
                                                    perEvent?: string | number;
                                                    eventMinimum?: string | number;
                                                    eventMaximum?: string | number;
                                                };
                                            }[];
                                            /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                            table?: {
                                                name: string | number;
                                                column: string | number;
                                            };
                                            /** @description Each one that matches a group multiplies its price */
                                            factors?: {
                                                where: {
                                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                        gt?: string | number;
                                                        gte?: string | number;
                                                        lt?: string | number;
                                                        lte?: string | number;
                                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                        exists?: boolean;
                                                    };
                                                };
                                                factor: string | number;
                                            }[];
                                        };
                                    };
                                };
                            };
                            discounts?: {
                                percent: string | number;
                                /** @description By default all usage */
                                charges?: (string | number)[];
                                /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                                where?: {
                                    [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                        gt?: string | number;
                                        gte?: string | number;
                                        lt?: string | number;
                                        lte?: string | number;
                                        not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                        exists?: boolean;
                                    };
                                };
                                /** @description Applies to periods that start before this time */
                                until?: string | number;
                            }[];
                            /** @description Raises the price of every charge */
                            markupPercent?: string | number;
                            /** @description Enforcement refuses usage that would cost more in a period */
                            spendLimit?: string | number;
                            /** @description Nothing is due before this time, at which the first paid cycle starts */
                            trialEnd?: string | number;
                            /** @description Unbilled usage that reaches this amount is invoiced at once */
                            invoiceThreshold?: string | number;
                            /** @description Of an add-on; 1 by default */
                            quantity?: string | number;
                            /** @description It runs beside the main plan, in its cycles and on its invoices */
                            addOn?: boolean;
                            customer: string | number;
                            plan: string | number;
                            start: string | number;
                            end?: string | number;
                            timezone?: string;
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            jobId: string;
                            /** @enum {string} */
                            kind: "replay" | "void" | "subscription" | "trial";
                            /** @enum {string} */
                            status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                            revision: number;
                            dryRun: boolean;
                            /** @description Null where each period keeps its prices */
                            catalogVersion: number | null;
                            customer: string | null;
                            from: string | null;
                            to: string | null;
                            eventCode: string | null;
                            offsets: {
                                [key: string]: number;
                            } | null;
                            reason: string | null;
                            progress: {
                                events: number;
                                accounts: number;
                                compared: number;
                                promoted: number;
                                failed: number;
                            };
                            readonly cursor: {
                                partition: number;
                                from: number;
                                next: number;
                                until: number;
                            }[];
                            /** @description Of a void by identity: how many different ones it names */
                            namedEvents: number | null;
                            /** @description Of a void: the identities that no event has */
                            readonly unknownEvents: {
                                customer: string;
                                source: string;
                                type: string;
                                id: string;
                            }[];
                            /** @description Of a void by filter */
                            filter: {
                                type?: string;
                                source?: string;
                                where?: {
                                    [key: string]: string[];
                                };
                            } | null;
                            /** @description Of a void: what it takes off. It is complete once the job is `ready` or `promoted` */
                            voided: {
                                events: number;
                                readonly totals: {
                                    currency: string;
                                    /**
                                     * Format: decimal
                                     * @description Off the bills, before credit
                                     */
                                    amount: string;
                                    /**
                                     * Format: decimal
                                     * @description The part of it that wallets had paid
                                     */
                                    credit: string;
                                }[];
                            } | null;
                            error: string | null;
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            updatedAt: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List customers */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    /** @description A prefix of the id */
                    search?: string;
                    /** @description A prefix of the id, or the starts of words in the name or legal name, in any case */
                    find?: string | number;
                    /** @description Only those directly below this customer */
                    parent?: string | number;
                    /** @description The last to be created first. Without it, by id */
                    order?: "newest";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["Customer"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One customer */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Customer"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        /** Create a customer, or replace its details */
        put: {
            parameters: {
                query?: never;
                header?: {
                    /** @description Only create: a customer that exists gets 409 */
                    "if-none-match"?: "*";
                };
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        name?: string | null;
                        metadata?: {
                            [key: string]: unknown;
                        };
                        enforcement?: {
                            /**
                             * @description What enforcement does while it cannot reach Meterline
                             * @enum {string}
                             */
                            onOutage?: "admit" | "refuse";
                        };
                        /** @description Replaced as a whole. It is kept if left out, and null clears it */
                        billing?: {
                            /** @description By default the customer's `name`, or else its id */
                            legalName?: string | number;
                            address?: {
                                line1?: string | number;
                                line2?: string | number;
                                city?: string | number;
                                postalCode?: string | number;
                                region?: string | number;
                                country?: string;
                            };
                            taxId?: string | number;
                            purchaseOrder?: string | number;
                            /** @description Codes from the catalog's `taxes` */
                            taxes?: (string | number)[];
                            /**
                             * @description By default standard. With the others, no tax is charged
                             * @enum {string}
                             */
                            taxTreatment?: "standard" | "exempt" | "reverseCharge";
                            /** @description Printed where the treatment is exempt, such as the law that says so */
                            exemptionReason?: string | number;
                            stripeCustomerId?: string | number;
                        } | null;
                        /** @description The customer above it in an account tree, whose root pays. Left out, it stays */
                        parent?: string | number | null;
                        /** @description Ignored, so that what GET gave can be sent back */
                        id?: string;
                        /** @description Ignored, so that what GET gave can be sent back */
                        createdAt?: string;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Customer"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/levels": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The present level of each gauge that the customer's plan bills, such as its seats */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                meter: string;
                                /**
                                 * Format: decimal
                                 * @description The sum over its resources, before the meter's multiplier
                                 */
                                level: string;
                                /** @description How many have a level other than 0 */
                                resources: number;
                                /** @description When the latest of those was set */
                                since: string | null;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Usage and its cost, by period and charge */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    /** @description The period that holds this time. By default the current one */
                    at?: string | number;
                    /** @description The periods that end after this time */
                    from?: string | number;
                    /** @description The periods that start before this time */
                    to?: string | number;
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["PeriodUsage"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/erase": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Erase a customer's event properties, name and metadata, and freeze its closed cycles
         * @description It cannot be undone. Final invoices stay. Answers 409 while a cycle with usage is open, and 202 if a sink falls behind or history cannot be reached meanwhile: the erasure then finishes by itself. Repeating it is safe.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Erasure"];
                    };
                };
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Erasure"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/usage/series": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Quantity and cost by hour, day or month, with a forecast */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    /** @description By default every meter that a charge bills */
                    meter?: string | number;
                    /** @description By default a cycle's start. A plain date is in the customer's time zone */
                    from?: string | number;
                    /** @description By default the end of the current cycle */
                    to?: string | number;
                    bucket?: "hour" | "day" | "month";
                    /** @description Event properties, with commas between */
                    groupBy?: string;
                    /** @description As `where[name]=value`: the property has this value. Repeat a name for any of several values */
                    where?: {
                        [key: string]: string | string[];
                    };
                    /** @description For a tree's payer: its members' usage is added to its own, has rows for each `customer`, or is left out */
                    members?: "sum" | "each" | "none";
                    /** @description `csv` answers with `text/csv`, which has every row and no pages */
                    format?: "json" | "csv";
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["UsageSeries"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/subscriptions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a customer's subscriptions */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                id: string;
                                customer: string;
                                plan: string;
                                /** @enum {string} */
                                status: "scheduled" | "active" | "ended";
                                /** Format: date-time */
                                start: string;
                                /** @description Its own end, or the start of the next subscription if that is sooner */
                                end: string | null;
                                timezone: string;
                                overrides?: unknown;
                                discounts?: unknown;
                                markupPercent?: unknown;
                                spendLimit?: unknown;
                                trialEnd?: unknown;
                                invoiceThreshold?: unknown;
                                addOn?: unknown;
                                quantity?: unknown;
                                /** Format: date-time */
                                createdAt: string;
                                /** @description The change reaches back to rated usage, and takes effect when its replay is promoted */
                                pending: boolean;
                                replayJobId: string | null;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /** Subscribe a customer to a plan */
        post: {
            parameters: {
                query?: never;
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        overrides?: {
                            fee?: string | number;
                            minimum?: string | number;
                            charges?: {
                                [key: string]: {
                                    /** @description What invoices call it. No bill depends on it */
                                    displayName?: string | number;
                                    /** @description By default the charge's name */
                                    meter?: string | number;
                                    enabled?: boolean;
                                    unlimited?: boolean;
                                    /** @description Units included in each period, for each group */
                                    allowance?: string | number;
                                    /**
                                     * @description By default bill where there is a price, and block where there is none
                                     * @enum {string}
                                     */
                                    overage?: "bill" | "block";
                                    /** @description Money per period, all groups together */
                                    minimum?: string | number;
                                    /** @description Money per period, all groups together */
                                    maximum?: string | number;
                                    /** @description Each group has its own allowance, tiers and line */
                                    groupBy?: (string | number)[];
                                    price?: {
                                        /** @enum {string} */
                                        model: "flat";
                                        amount: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "unit";
                                        unitAmount: string | number;
                                        per?: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "graduated";
                                        tiers: {
                                            /** @description Inclusive; null in the last tier */
                                            upTo: string | number | null;
                                            unitAmount?: string | number;
                                            flatAmount?: string | number;
                                        }[];
                                        per?: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "volume";
                                        tiers: {
                                            /** @description Inclusive; null in the last tier */
                                            upTo: string | number | null;
                                            unitAmount?: string | number;
                                            flatAmount?: string | number;
                                        }[];
                                        per?: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "package";
                                        size: string | number;
                                        amount: string | number;
                                        freeUnits?: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "percentage";
                                        /** @description 2.9 is 2.9% */
                                        rate: string | number;
                                        perEvent?: string | number;
                                        eventMinimum?: string | number;
                                        eventMaximum?: string | number;
                                    };
                                    /** @description By group and by date; the first `where` that matches wins */
                                    prices?: {
                                        where?: {
                                            [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                gt?: string | number;
                                                gte?: string | number;
                                                lt?: string | number;
                                                lte?: string | number;
                                                not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                exists?: boolean;
                                            };
                                        };
                                        from?: string | number;
                                        price: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                    }[];
                                    /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                    table?: {
                                        name: string | number;
                                        column: string | number;
                                    };
                                    /** @description Each one that matches a group multiplies its price */
                                    factors?: {
                                        where: {
                                            [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                gt?: string | number;
                                                gte?: string | number;
                                                lt?: string | number;
                                                lte?: string | number;
                                                not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                exists?: boolean;
                                            };
                                        };
                                        factor: string | number;
                                    }[];
                                    /** @description What the usage costs you. It is on no invoice */
                                    cost?: {
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                    };
                                };
                            };
                        };
                        discounts?: {
                            percent: string | number;
                            /** @description By default all usage */
                            charges?: (string | number)[];
                            /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                            where?: {
                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                    gt?: string | number;
                                    gte?: string | number;
                                    lt?: string | number;
                                    lte?: string | number;
                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                    exists?: boolean;
                                };
                            };
                            /** @description Applies to periods that start before this time */
                            until?: string | number;
                        }[];
                        /** @description Raises the price of every charge */
                        markupPercent?: string | number;
                        /** @description Enforcement refuses usage that would cost more in a period */
                        spendLimit?: string | number;
                        trialEnd?: (string | number) | null;
                        invoiceThreshold?: (string | number) | null;
                        /** @description Of an add-on; 1 by default */
                        quantity?: string | number;
                        /** @description It runs beside the main plan, in its cycles and on its invoices */
                        addOn?: boolean;
                        /** @description Ignored: the path names the customer */
                        customer?: string;
                        plan: string | number;
                        /** @description By default now */
                        start?: string | number | null;
                        end?: string | number | null;
                        timezone?: string | null;
                        /** @description Store nothing, and answer with the invoices as they would be */
                        dryRun?: boolean;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description With `dryRun`: the drafts from the change on */
                            invoices: components["schemas"]["Invoice"][];
                        };
                    };
                };
                /** @description Default Response */
                201: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            id: string;
                            customer: string;
                            plan: string;
                            /** @enum {string} */
                            status: "scheduled" | "active" | "ended";
                            /** Format: date-time */
                            start: string;
                            /** @description Its own end, or the start of the next subscription if that is sooner */
                            end: string | null;
                            timezone: string;
                            overrides?: unknown;
                            discounts?: unknown;
                            markupPercent?: unknown;
                            spendLimit?: unknown;
                            trialEnd?: unknown;
                            invoiceThreshold?: unknown;
                            addOn?: unknown;
                            quantity?: unknown;
                            /** Format: date-time */
                            createdAt: string;
                            /** @description The change reaches back to rated usage, and takes effect when its replay is promoted */
                            pending: boolean;
                            replayJobId: string | null;
                            /** @description The scheduled changes that this one has removed, as they were */
                            readonly dropped: {
                                id: string;
                                customer: string;
                                plan: string;
                                /** @enum {string} */
                                status: "scheduled" | "active" | "ended";
                                /** Format: date-time */
                                start: string;
                                /** @description Its own end, or the start of the next subscription if that is sooner */
                                end: string | null;
                                timezone: string;
                                overrides?: unknown;
                                discounts?: unknown;
                                markupPercent?: unknown;
                                spendLimit?: unknown;
                                trialEnd?: unknown;
                                invoiceThreshold?: unknown;
                                addOn?: unknown;
                                quantity?: unknown;
                                /** Format: date-time */
                                createdAt: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/subscriptions/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Change a subscription's plan or terms, and keep the rest
         * @description `null` clears a field. The answer is the subscription in force from `at`.
         */
        patch: {
            parameters: {
                query?: never;
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        overrides?: {
                            fee?: string | number;
                            minimum?: string | number;
                            charges?: {
                                [key: string]: {
                                    /** @description What invoices call it. No bill depends on it */
                                    displayName?: string | number;
                                    /** @description By default the charge's name */
                                    meter?: string | number;
                                    enabled?: boolean;
                                    unlimited?: boolean;
                                    /** @description Units included in each period, for each group */
                                    allowance?: string | number;
                                    /**
                                     * @description By default bill where there is a price, and block where there is none
                                     * @enum {string}
                                     */
                                    overage?: "bill" | "block";
                                    /** @description Money per period, all groups together */
                                    minimum?: string | number;
                                    /** @description Money per period, all groups together */
                                    maximum?: string | number;
                                    /** @description Each group has its own allowance, tiers and line */
                                    groupBy?: (string | number)[];
                                    price?: {
                                        /** @enum {string} */
                                        model: "flat";
                                        amount: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "unit";
                                        unitAmount: string | number;
                                        per?: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "graduated";
                                        tiers: {
                                            /** @description Inclusive; null in the last tier */
                                            upTo: string | number | null;
                                            unitAmount?: string | number;
                                            flatAmount?: string | number;
                                        }[];
                                        per?: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "volume";
                                        tiers: {
                                            /** @description Inclusive; null in the last tier */
                                            upTo: string | number | null;
                                            unitAmount?: string | number;
                                            flatAmount?: string | number;
                                        }[];
                                        per?: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "package";
                                        size: string | number;
                                        amount: string | number;
                                        freeUnits?: string | number;
                                    } | {
                                        /** @enum {string} */
                                        model: "percentage";
                                        /** @description 2.9 is 2.9% */
                                        rate: string | number;
                                        perEvent?: string | number;
                                        eventMinimum?: string | number;
                                        eventMaximum?: string | number;
                                    };
                                    /** @description By group and by date; the first `where` that matches wins */
                                    prices?: {
                                        where?: {
                                            [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                gt?: string | number;
                                                gte?: string | number;
                                                lt?: string | number;
                                                lte?: string | number;
                                                not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                exists?: boolean;
                                            };
                                        };
                                        from?: string | number;
                                        price: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                    }[];
                                    /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                    table?: {
                                        name: string | number;
                                        column: string | number;
                                    };
                                    /** @description Each one that matches a group multiplies its price */
                                    factors?: {
                                        where: {
                                            [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                gt?: string | number;
                                                gte?: string | number;
                                                lt?: string | number;
                                                lte?: string | number;
                                                not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                exists?: boolean;
                                            };
                                        };
                                        factor: string | number;
                                    }[];
                                    /** @description What the usage costs you. It is on no invoice */
                                    cost?: {
                                        price?: {
                                            /** @enum {string} */
                                            model: "flat";
                                            amount: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "unit";
                                            unitAmount: string | number;
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "graduated";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "volume";
                                            tiers: {
                                                /** @description Inclusive; null in the last tier */
                                                upTo: string | number | null;
                                                unitAmount?: string | number;
                                                flatAmount?: string | number;
                                            }[];
                                            per?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "package";
                                            size: string | number;
                                            amount: string | number;
                                            freeUnits?: string | number;
                                        } | {
                                            /** @enum {string} */
                                            model: "percentage";
                                            /** @description 2.9 is 2.9% */
                                            rate: string | number;
                                            perEvent?: string | number;
                                            eventMinimum?: string | number;
                                            eventMaximum?: string | number;
                                        };
                                        /** @description By group and by date; the first `where` that matches wins */
                                        prices?: {
                                            where?: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            from?: string | number;
                                            price: {
                                                /** @enum {string} */
                                                model: "flat";
                                                amount: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "unit";
                                                unitAmount: string | number;
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "graduated";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "volume";
                                                tiers: {
                                                    /** @description Inclusive; null in the last tier */
                                                    upTo: string | number | null;
                                                    unitAmount?: string | number;
                                                    flatAmount?: string | number;
                                                }[];
                                                per?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "package";
                                                size: string | number;
                                                amount: string | number;
                                                freeUnits?: string | number;
                                            } | {
                                                /** @enum {string} */
                                                model: "percentage";
                                                /** @description 2.9 is 2.9% */
                                                rate: string | number;
                                                perEvent?: string | number;
                                                eventMinimum?: string | number;
                                                eventMaximum?: string | number;
                                            };
                                        }[];
                                        /** @description A column of one of the `priceTables`, for the groups that `prices` leaves */
                                        table?: {
                                            name: string | number;
                                            column: string | number;
                                        };
                                        /** @description Each one that matches a group multiplies its price */
                                        factors?: {
                                            where: {
                                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                                    gt?: string | number;
                                                    gte?: string | number;
                                                    lt?: string | number;
                                                    lte?: string | number;
                                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                                    exists?: boolean;
                                                };
                                            };
                                            factor: string | number;
                                        }[];
                                    };
                                };
                            };
                        } | null;
                        discounts?: {
                            percent: string | number;
                            /** @description By default all usage */
                            charges?: (string | number)[];
                            /** @description Only the groups that match, of charges that have these keys in `groupBy` */
                            where?: {
                                [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                    gt?: string | number;
                                    gte?: string | number;
                                    lt?: string | number;
                                    lte?: string | number;
                                    not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                    exists?: boolean;
                                };
                            };
                            /** @description Applies to periods that start before this time */
                            until?: string | number;
                        }[] | null;
                        markupPercent?: (string | number) | null;
                        spendLimit?: (string | number) | null;
                        trialEnd?: (string | number) | null;
                        invoiceThreshold?: (string | number) | null;
                        quantity?: (string | number) | null;
                        at?: (string | number) | null;
                        plan?: string | number;
                        timezone?: string | null;
                        /** @description Store nothing, and answer with the invoices as they would be */
                        dryRun?: boolean;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            id: string;
                            customer: string;
                            plan: string;
                            /** @enum {string} */
                            status: "scheduled" | "active" | "ended";
                            /** Format: date-time */
                            start: string;
                            /** @description Its own end, or the start of the next subscription if that is sooner */
                            end: string | null;
                            timezone: string;
                            overrides?: unknown;
                            discounts?: unknown;
                            markupPercent?: unknown;
                            spendLimit?: unknown;
                            trialEnd?: unknown;
                            invoiceThreshold?: unknown;
                            addOn?: unknown;
                            quantity?: unknown;
                            /** Format: date-time */
                            createdAt: string;
                            /** @description The change reaches back to rated usage, and takes effect when its replay is promoted */
                            pending: boolean;
                            replayJobId: string | null;
                            /** @description The scheduled changes that this one has removed, as they were */
                            readonly dropped: {
                                id: string;
                                customer: string;
                                plan: string;
                                /** @enum {string} */
                                status: "scheduled" | "active" | "ended";
                                /** Format: date-time */
                                start: string;
                                /** @description Its own end, or the start of the next subscription if that is sooner */
                                end: string | null;
                                timezone: string;
                                overrides?: unknown;
                                discounts?: unknown;
                                markupPercent?: unknown;
                                spendLimit?: unknown;
                                trialEnd?: unknown;
                                invoiceThreshold?: unknown;
                                addOn?: unknown;
                                quantity?: unknown;
                                /** Format: date-time */
                                createdAt: string;
                            }[];
                        } | {
                            /** @description With `dryRun`: the drafts from the change on */
                            invoices: components["schemas"]["Invoice"][];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        trace?: never;
    };
    "/subscriptions/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End a subscription */
        post: {
            parameters: {
                query?: never;
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description By default now */
                        at?: string | number | null;
                        atPeriodEnd?: boolean;
                        /** @description Store nothing, and answer with the invoices as they would be */
                        dryRun?: boolean;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            id: string;
                            customer: string;
                            plan: string;
                            /** @enum {string} */
                            status: "scheduled" | "active" | "ended";
                            /** Format: date-time */
                            start: string;
                            /** @description Its own end, or the start of the next subscription if that is sooner */
                            end: string | null;
                            timezone: string;
                            overrides?: unknown;
                            discounts?: unknown;
                            markupPercent?: unknown;
                            spendLimit?: unknown;
                            trialEnd?: unknown;
                            invoiceThreshold?: unknown;
                            addOn?: unknown;
                            quantity?: unknown;
                            /** Format: date-time */
                            createdAt: string;
                            /** @description The change reaches back to rated usage, and takes effect when its replay is promoted */
                            pending: boolean;
                            replayJobId: string | null;
                            /** @description The scheduled changes that this one has removed, as they were */
                            readonly dropped: {
                                id: string;
                                customer: string;
                                plan: string;
                                /** @enum {string} */
                                status: "scheduled" | "active" | "ended";
                                /** Format: date-time */
                                start: string;
                                /** @description Its own end, or the start of the next subscription if that is sooner */
                                end: string | null;
                                timezone: string;
                                overrides?: unknown;
                                discounts?: unknown;
                                markupPercent?: unknown;
                                spendLimit?: unknown;
                                trialEnd?: unknown;
                                invoiceThreshold?: unknown;
                                addOn?: unknown;
                                quantity?: unknown;
                                /** Format: date-time */
                                createdAt: string;
                            }[];
                        } | {
                            /** @description With `dryRun`: the drafts from the change on */
                            invoices: components["schemas"]["Invoice"][];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invoices": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List invoices by customer and period */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    customer?: string | number;
                    status?: "draft" | "final";
                    number?: number;
                    /** @description The latest period first, or with `status=final` the highest number */
                    order?: "newest";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["Invoice"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invoices/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One invoice */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Invoice"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invoices/{id}/finalize": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Finalize the invoice of a period that has ended
         * @description Waits up to 20 seconds for the usage sent before it. Answers 200 with the final invoice, or 202 with the draft, and the request then stands. Repeating it is safe.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Invoice"];
                    };
                };
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Invoice"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invoices/{id}/pdf": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** An invoice as a PDF, with Factur-X inside */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description The document */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/pdf": string;
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invoices/{id}/ubl": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A final invoice as an EN 16931 e-invoice in UBL */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description The document */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/xml": string;
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invoices/{id}/payments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What is due on a final invoice, and why */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["Payment"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                            /** @enum {string} */
                            paymentStatus: "unpaid" | "partlyPaid" | "paid" | "failed" | "void";
                            /**
                             * Format: decimal
                             * @description With tax. Negative where the customer is owed
                             */
                            amountDue: string;
                            stripe: components["schemas"]["StripePush"] | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /** Record a payment or a refund that did not go through Stripe */
        post: {
            parameters: {
                query?: never;
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description Unique among the invoice's payments */
                        id: string | number;
                        /** @description With tax. Negative for money that went back to the customer */
                        amount: string | number;
                        /** @description When it was paid; by default now */
                        time?: string | number | null;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                201: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            id: string;
                            invoiceId: string;
                            /** @enum {string} */
                            kind: "payment" | "credit" | "void" | "failure";
                            /**
                             * Format: decimal
                             * @description What it takes off the amount due
                             */
                            amount: string;
                            currency: string;
                            /** Format: date-time */
                            time: string;
                            /** @description Of a credit: the invoice that it came from or went to */
                            otherInvoiceId: string | null;
                            /** @enum {string} */
                            paymentStatus: "unpaid" | "partlyPaid" | "paid" | "failed" | "void";
                            /**
                             * Format: decimal
                             * @description With tax. Negative where the customer is owed
                             */
                            amountDue: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invoices/{id}/push": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Send an invoice to Stripe that was left out or refused
         * @description The invoicer does it soon after. Repeating it is safe.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["StripePush"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/stripe/pushes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List what is sent to Stripe, oldest first */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    status?: "pending" | "refused" | "open" | "done" | "skipped" | "declined";
                    customer?: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["StripePush"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/webhooks/stripe": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** For Stripe: take a signed event */
        post: {
            parameters: {
                query?: never;
                header?: {
                    "stripe-signature"?: string;
                };
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": string;
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description It is about something that Meterline sent */
                            known: boolean;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/journal": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * A month of the double-entry journal, by customer and date
         * @description The whole month is streamed in one answer.
         */
        get: {
            parameters: {
                query: {
                    /** @description Such as 2026-03 */
                    month: string;
                    customer?: string | number;
                    format?: "json" | "csv";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description The entries */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            month: string;
                            closed: boolean;
                            entries: components["schemas"]["JournalEntry"][];
                        };
                        "text/csv": string;
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/journal/close": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Close a month of the journal, and every month before it
         * @description It is safe to repeat. A month that has not ended gets 409 `periodNotEnded`.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description Such as 2026-03 */
                        month: string;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            month: string;
                            /** Format: date-time */
                            closedAt: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/exports/focus": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Usage and cost as FOCUS 1.2, for the periods that start in a month */
        get: {
            parameters: {
                query: {
                    /** @description Such as 2026-03 */
                    month: string;
                    customer?: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description A row for each line and tax of the invoices and drafts */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "text/csv": string;
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/revenue": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * The journal's revenue by month, plan and charge, and what is deferred
         * @description At most 24 months. Ask again while the answer has `progress`.
         */
        get: {
            parameters: {
                query?: {
                    /** @description Such as 2026-01. By default 11 months before `last` */
                    first?: string;
                    /** @description By default the present month */
                    last?: string;
                    /** @description Works the open months out again, however recent their figures are */
                    refresh?: "true" | "false";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Revenue"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/revenue/customers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * A month's revenue by customer, largest first
         * @description It opens the figures that `GET /revenue` last gave, and answers 409 for a month that has none yet.
         */
        get: {
            parameters: {
                query: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    month: string;
                    currency: string;
                    plan?: string | number;
                    /** @description Only what belongs to no plan */
                    noPlan?: "true" | "false";
                    kind?: "usage" | "flat" | "fee" | "minimum" | "discount" | "credit" | "boughtCredit" | "oneOff" | "trueUp" | "adjustment" | "creditNote";
                    charge?: string | number;
                    meter?: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                customer: string;
                                name: string | null;
                                /** Format: decimal */
                                amount: string;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/revenue/invoices": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * One customer's revenue in a month, by invoice and charge
         * @description It opens the figures that `GET /revenue` last gave, and answers 409 for a month that has none yet.
         */
        get: {
            parameters: {
                query: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    month: string;
                    currency: string;
                    plan?: string | number;
                    /** @description Only what belongs to no plan */
                    noPlan?: "true" | "false";
                    kind?: "usage" | "flat" | "fee" | "minimum" | "discount" | "credit" | "boughtCredit" | "oneOff" | "trueUp" | "adjustment" | "creditNote";
                    charge?: string | number;
                    meter?: string | number;
                    customer: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                /** @description The id of the invoice or draft that has its lines */
                                invoice: string | null;
                                number: number | null;
                                /** @description In an account tree: the customer whose lines they are */
                                member: string | null;
                                plan: string | null;
                                /** @enum {string} */
                                kind: "usage" | "flat" | "fee" | "minimum" | "discount" | "credit" | "boughtCredit" | "oneOff" | "trueUp" | "adjustment" | "creditNote";
                                /** @description Of usage and of a flat price */
                                charge: string | null;
                                meter: string | null;
                                /** Format: decimal */
                                amount: string;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                            /**
                             * Format: decimal
                             * @description Of all pages
                             */
                            total: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/revenue/deferred": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * A month's deferred revenue by customer, largest balance first
         * @description It opens the figures that `GET /revenue` last gave, and answers 409 for a month that has none yet.
         */
        get: {
            parameters: {
                query: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    month: string;
                    currency: string;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                /** Format: decimal */
                                opening: string;
                                /** Format: decimal */
                                added: string;
                                /** Format: decimal */
                                released: string;
                                /** Format: decimal */
                                closing: string;
                                customer: string;
                                name: string | null;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/overdue-invoices": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the invoices that are owed past their date, longest first */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    currency?: string;
                    /** @description In days past the due date */
                    age?: "1-30" | "31-60" | "61-90" | "over90";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                id: string;
                                number: number;
                                customer: string;
                                currency: string;
                                /** Format: date-time */
                                dueAt: string;
                                /** @description A day that has begun counts */
                                daysOverdue: number;
                                /** Format: decimal */
                                totalWithTax: string;
                                /** Format: decimal */
                                amountDue: string;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/overdue-invoices/totals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What is overdue, by currency and age */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            totals: {
                                currency: string;
                                invoices: number;
                                /** Format: decimal */
                                amountDue: string;
                                ages: {
                                    /**
                                     * @description In days past the due date
                                     * @enum {string}
                                     */
                                    age: "1-30" | "31-60" | "61-90" | "over90";
                                    invoices: number;
                                    /** Format: decimal */
                                    amountDue: string;
                                }[];
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/held-drafts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the drafts that will not be finalized by themselves, and why */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                id: string;
                                customer: string;
                                /** Format: date-time */
                                periodStart: string;
                                /** Format: date-time */
                                periodEnd: string;
                                currency: string;
                                /**
                                 * Format: decimal
                                 * @description The sum of the rounded lines, before tax
                                 */
                                total: string;
                                /** @description The period's events that no charge priced */
                                unratedEvents: number;
                                reason: string;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                            count: number;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/comparisons": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Compare another system's invoices with ours, by customer, period and line
         * @description It stores nothing. The body may have 20 MB.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        invoices: {
                            /** @description Our id, or the customer's `stripeCustomerId` */
                            customer: string | number;
                            /** @description A month, a date or a time */
                            periodStart: string;
                            /** @description With it, a part of one of our cycles counts in that cycle */
                            periodEnd?: string | number;
                            currency?: string;
                            /** @description Before tax */
                            total: string | number;
                            /** @description Its number there */
                            reference?: string;
                            lines?: {
                                name: string;
                                /** @description Our charge, meter or line kind, where it is known */
                                code?: string;
                                quantity?: string | number;
                                amount: string | number;
                            }[];
                        }[];
                        /**
                         * @description The largest difference that agrees, in each currency
                         * @default 0.01
                         */
                        tolerance?: string | number;
                        /**
                         * @description Leaves out our invoices that have no counterpart
                         * @default false
                         */
                        onlyListed?: boolean;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Comparison"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/shadow-bills": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The last 20 shadow bills, newest first */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            data: components["schemas"]["ShadowBill"][];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /**
         * Compare a file of another system's invoices with ours, and keep the result
         * @description The body is a file that `meterline compare` reads, of at most 20 MB. The answer does not wait for the result.
         */
        post: {
            parameters: {
                query?: {
                    /** @description What to call it, such as the file's name */
                    name?: string | number;
                    /** @description The largest difference that agrees. By default 0.01 */
                    tolerance?: string;
                    /** @description Leaves out our invoices that have no counterpart */
                    onlyListed?: "true" | "false";
                    /** @description How to read 01/03/2026 */
                    dates?: "dayFirst" | "monthFirst";
                };
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/octet-stream": string;
                };
            };
            responses: {
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["ShadowBill"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/shadow-bills/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A shadow bill and its progress */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["ShadowBill"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/shadow-bills/{id}/periods": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A shadow bill's periods, each currency's largest difference first */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    status?: "agrees" | "differs" | "onlyOurs" | "onlyTheirs";
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                customer: string;
                                /** @description Ours, or as they wrote it where we have no such period */
                                periodStart: string;
                                currency: string | null;
                                /** @enum {string} */
                                status: "agrees" | "differs" | "onlyOurs" | "onlyTheirs";
                                ours: string | null;
                                theirs: string | null;
                                /**
                                 * Format: decimal
                                 * @description Ours less theirs
                                 */
                                difference: string;
                                /** @description The ids of ours */
                                invoices: string[];
                                /** @description Whether one of ours can still change */
                                draft: boolean;
                                /** @description Of theirs */
                                references: string[];
                                /** @description A likely cause, for people */
                                note: string | null;
                                lines: {
                                    /** @description Our charge or line kind; null where we have no such line */
                                    line: string | null;
                                    theirLine: string | null;
                                    ours: string | null;
                                    theirs: string | null;
                                    /** @description Ours less theirs; null where they gave no lines */
                                    difference: string | null;
                                    ourQuantity: string | null;
                                    theirQuantity: string | null;
                                }[];
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/exports/invoices": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the final invoices by number, for an accounting system
         * @description The last page may be empty.
         */
        get: {
            parameters: {
                query?: {
                    cursor?: string;
                    limit?: number;
                    customer?: string | number;
                    /** @description Periods that start from then. A date is in each period's time zone */
                    from?: string | number;
                    /** @description Periods that start before then */
                    to?: string | number;
                    /** @description Only invoices with a higher number */
                    after?: number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                id: string;
                                /** @enum {string} */
                                kind: "cycle" | "advance" | "threshold" | "oneOff" | "creditNote";
                                customer: string;
                                plan: string | null;
                                subscriptionId: string | null;
                                catalogVersion: number;
                                currency: string;
                                /** @enum {string} */
                                status: "draft" | "final";
                                /** @description Gapless, and given when the invoice becomes final */
                                number: number | null;
                                finalizedAt: string | null;
                                creditNote: boolean;
                                /** @description On a credit note: the invoice that it is against */
                                corrects?: {
                                    invoiceId: string;
                                    /** Format: date-time */
                                    periodStart: string;
                                    /** Format: date-time */
                                    periodEnd: string;
                                };
                                /** Format: date-time */
                                periodStart: string;
                                /** Format: date-time */
                                periodEnd: string;
                                readonly lines: {
                                    id: string;
                                    /** @enum {string} */
                                    kind: "usage" | "fee" | "minimum" | "discount" | "credit" | "oneOff" | "trueUp" | "commitment" | "threshold" | "creditNote" | "adjustment";
                                    charge: string | null;
                                    meter: string | null;
                                    group: {
                                        [key: string]: string | null;
                                    };
                                    description: string;
                                    /** Format: decimal */
                                    quantity: string;
                                    /** Format: decimal */
                                    covered: string;
                                    /** Format: decimal */
                                    billable: string;
                                    /**
                                     * Format: decimal
                                     * @description The average over the billable units
                                     */
                                    unitCost: string;
                                    /** Format: decimal */
                                    exactAmount: string;
                                    /**
                                     * Format: decimal
                                     * @description `exactAmount`, rounded half away from zero to the currency's minor unit
                                     */
                                    amount: string;
                                    /** Format: date-time */
                                    priceFrom?: string;
                                    /**
                                     * Format: date-time
                                     * @description Where a change of terms bounds the line
                                     */
                                    from?: string;
                                    /** Format: date-time */
                                    to?: string;
                                    corrects?: {
                                        invoiceId: string;
                                        /** Format: date-time */
                                        periodStart: string;
                                        /** Format: date-time */
                                        periodEnd: string;
                                    };
                                    /** @description In an account tree: the customer whose line it is */
                                    customer?: string;
                                    /** @description The earlier invoice whose amount it takes off */
                                    deducts?: string;
                                    /** @description The commitment that it buys, draws on or trues up */
                                    commitment?: string;
                                    /** @description Of its charge */
                                    displayName?: string;
                                    /** @description Its price's place in the invoice's `prices` */
                                    priceIndex?: number;
                                }[];
                                /**
                                 * Format: decimal
                                 * @description The sum of the rounded lines, before tax
                                 */
                                total: string;
                                readonly taxes: {
                                    code: string;
                                    /** Format: decimal */
                                    percent: string;
                                    /** Format: decimal */
                                    base: string;
                                    /** Format: decimal */
                                    amount: string;
                                }[];
                                /** Format: decimal */
                                totalWithTax: string;
                                /** @description The parts of `total` that are taxed alike */
                                readonly taxGroups: {
                                    /** @enum {string} */
                                    treatment: "standard" | "exempt" | "reverseCharge";
                                    readonly rates: {
                                        code: string;
                                        name: string;
                                        /** Format: decimal */
                                        percent: string;
                                    }[];
                                    exemptionReason?: string;
                                    /** Format: decimal */
                                    base: string;
                                    /** @description The first group has the lines that no other lists */
                                    readonly lineIds?: string[];
                                }[];
                                /** @description Null on a draft */
                                issuedAt: string | null;
                                /** @description Null on a draft, a credit note, and an invoice that version 0.1 issued */
                                dueAt: string | null;
                                /** @description Of the dates on its documents */
                                timezone: string | null;
                                seller: {
                                    name: string;
                                    taxId?: string;
                                    address?: components["schemas"]["Address"];
                                    note?: string;
                                    /** @description The catalog version that has the logo */
                                    logoVersion?: number;
                                } | null;
                                buyer: {
                                    name: string;
                                    taxId?: string;
                                    address?: components["schemas"]["Address"];
                                    purchaseOrder?: string;
                                    /** @description In an account tree: the names of the customers that have lines */
                                    readonly accounts?: {
                                        customer: string;
                                        name: string;
                                    }[];
                                };
                                /** @description The plan's `displayName` */
                                planName?: string;
                                /** @description Those of its lines, as the price list states them */
                                readonly prices: components["schemas"]["StatedPrice"][];
                                /**
                                 * @description The one field of a final invoice that changes
                                 * @enum {string}
                                 */
                                paymentStatus: "unpaid" | "partlyPaid" | "paid" | "failed" | "void";
                                /** @description The period's events that no charge priced */
                                unratedEvents: number;
                                /** @description Until the close: why the draft will not be finalized by itself */
                                held?: string | null;
                                /** @description The customer's, as it is now */
                                metadata: {
                                    [key: string]: unknown;
                                };
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/exports/metadata-keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The keys in the metadata of an export's customers, sorted */
        get: {
            parameters: {
                query?: {
                    customer?: string | number;
                    /** @description Periods that start from then. A date is in each period's time zone */
                    from?: string | number;
                    /** @description Periods that start before then */
                    to?: string | number;
                    /** @description Only invoices with a higher number */
                    after?: number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            keys: string[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/grants": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Add a grant to a customer's wallet */
        post: {
            parameters: {
                query?: never;
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        id: string | number;
                        amount: string | number;
                        /** @description By default that of the customer's plan, else the catalog's */
                        currency?: string | null;
                        /** @description What the customer paid for it. It changes no bill, and counts in margin */
                        paid?: string | number | null;
                        /** @description With true, `paid` is invoiced and taxed now */
                        invoice?: boolean | null;
                        /** @description It pays for events from this time; by default for any earlier too */
                        start?: string | number | null;
                        /** @description It pays for events before this time */
                        expires?: string | number | null;
                        /** @description The lowest number pays first; 0 by default */
                        priority?: number | null;
                        /** @description It pays for these only; by default for all */
                        charges?: (string | number)[] | null;
                        /** @description It pays only for the groups that match, of the charges whose `groupBy` has these properties */
                        where?: {
                            [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                gt?: string | number;
                                gte?: string | number;
                                lt?: string | number;
                                lte?: string | number;
                                not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                exists?: boolean;
                            };
                        } | null;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                201: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Grant"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/grants/{grant}/revoke": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take back what is left of a grant */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                    grant: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Grant"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/wallet": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A customer's balance and grants */
        get: {
            parameters: {
                query?: {
                    /** @description By default that of the customer's plan, else the catalog's */
                    currency?: string;
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Wallet"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/wallet/transactions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a wallet's transactions, oldest first */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    /** @description By default that of the customer's plan, else the catalog's */
                    currency?: string;
                    order?: "newest";
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["WalletTransaction"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/wallet/top-up": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A customer's top-up rule */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["TopUpRule"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        /** Set when the webhook wallet.topUpDue is raised */
        put: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description A top-up is due when the balance falls below this */
                        below: string | number;
                        /** @description What the webhook asks for */
                        amount: string | number;
                        /** @description By default that of the customer's plan, else the catalog's */
                        currency?: string | null;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["TopUpRule"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        post?: never;
        /** Remove a customer's top-up rule */
        delete: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description It has none now */
                204: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content?: never;
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/commitments": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List commitments by start, with their burn-down */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["Commitment"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /** Add a commitment */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        id: string | number;
                        /**
                         * @description Invoiced at its start and drawn down, or trued up at its end
                         * @enum {string}
                         */
                        type: "prepaid" | "postpaid";
                        amount: string | number;
                        /** @description By default that of the customer's plan, else the catalog's */
                        currency?: string | null;
                        start: string | number;
                        end: string | number;
                        /** @description Only these draw on it; by default all */
                        charges?: (string | number)[] | null;
                        /** @description The share of what is left that is added to the commitment which starts at its end */
                        rollover?: string | number | null;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                201: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Commitment"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/charges": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List one-off charges */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["OneOff"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /** Add a one-off charge */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        id: string | number;
                        amount: string | number;
                        description: string;
                        /** @description By default that of the customer's plan, else the catalog's */
                        currency?: string | null;
                        /** @description By default now */
                        time?: string | number | null;
                        /**
                         * @description On the first open cycle from `time`, or on its own
                         * @default next
                         * @enum {string}
                         */
                        invoice?: "next" | "now";
                    };
                };
            };
            responses: {
                /** @description Default Response */
                201: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["OneOff"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/invoices/{id}/credit-notes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Credit a final invoice, whole or in part
         * @description Answers 201 with the final credit note or, as a finalize request does, 202 with its draft. Repeating it is safe.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        id: string | number;
                        /** @description Before tax. By default all that is left of the invoice */
                        amount?: string | number | null;
                        reason: string;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                201: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Invoice"];
                    };
                };
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Invoice"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/budgets/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One budget, and what is used of it */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                    name: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Budget"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        /** Set a budget or a rate limit on some of a customer's usage */
        put: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                    name: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description On any properties of an event. By default all usage counts */
                        where?: {
                            [key: string]: ((string | number | boolean | null) | (string | number | boolean | null)[]) | {
                                gt?: string | number;
                                gte?: string | number;
                                lt?: string | number;
                                lte?: string | number;
                                not?: (string | number | boolean | null) | (string | number | boolean | null)[];
                                exists?: boolean;
                            };
                        };
                        /** @enum {string} */
                        period: "minute" | "hour" | "day" | "cycle";
                        /** @description Money, after discounts */
                        amount?: string | number;
                        /** @description With `quantity`, in place of `amount` */
                        meter?: string | number;
                        quantity?: string | number;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Budget"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        post?: never;
        /** Remove a budget */
        delete: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                    name: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            name: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/budgets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List all a customer's budgets */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["Budget"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/reservations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Hold units of some meters, all or nothing */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description Never used twice; by default it comes from the Idempotency-Key, or is new */
                        id?: string;
                        customer: string | number;
                        buckets: {
                            meter: string | number;
                            estimate: number | string;
                        }[];
                        /** @default 300000 */
                        ttlMs?: number;
                        properties?: {
                            [key: string]: unknown;
                        } | null;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["ReservationOutcome"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/reservations/{id}/commit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Record a reservation's usage. A second commit adds nothing */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @default {} */
                        actuals?: {
                            [key: string]: number | string;
                        };
                        properties?: {
                            [key: string]: unknown;
                        } | null;
                        /** @description With it, the actuals are billed even where the reservation is gone, as after a restore */
                        customer?: string | number;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["EndedReservation"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/reservations/{id}/release": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Free a reservation's hold */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["EndedReservation"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/leases/policy": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** For the SDK: a customer's policy */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        customer: string | number;
                        /** @description Epoch microseconds, by the node's clock */
                        timeUs: number;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            policy: unknown;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/leases/quote": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** For the SDK: one group's prices */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        customer: string | number;
                        /** @description Epoch microseconds, by the node's clock */
                        timeUs: number;
                        group: {
                            [key: string]: string | null;
                        };
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            quote: unknown;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/leases/recalled": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** For the SDK: the leases to give back */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        owner: string;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            ids: unknown;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/leases": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** For the SDK: get or refill a lease */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        customer: string | number;
                        /** @description Epoch microseconds, by the node's clock */
                        timeUs: number;
                        meter: string | number;
                        group?: {
                            [key: string]: string | null;
                        };
                        budgets?: (string | number)[];
                        id: string;
                        sequence: number;
                        owner: string;
                        periodId: string | number;
                        durationMs: number;
                        need: string;
                        want: string;
                        waitedMs?: number;
                        others?: {
                            meter: string | number;
                            group?: {
                                [key: string]: string | null;
                            };
                            budgets?: (string | number)[];
                            units: string;
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            lease: unknown;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/leases/return": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** For the SDK: return leases */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        returns: {
                            id: string;
                            customer: string | number;
                            used: string;
                            open?: boolean;
                            moved?: {
                                meter: string | number;
                                group?: {
                                    [key: string]: string | null;
                                };
                                budgets?: (string | number)[];
                                /** @description Epoch microseconds, by the node's clock */
                                timeUs: number;
                            };
                        }[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            returned: unknown;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/leases/balance": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** For the SDK: what remains of a meter */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        customer: string | number;
                        /** @description Epoch microseconds, by the node's clock */
                        timeUs: number;
                        meter: string | number;
                        /** @default {} */
                        spent?: {
                            [key: string]: string;
                        };
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            balance: unknown;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/reconciliation": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check the raw events, facts, counters, wallets and invoices against each other */
        get: {
            parameters: {
                query?: {
                    /** @description The first instant of event time */
                    from?: string | number;
                    /** @description The instant after the last */
                    to?: string | number;
                    customer?: string | number;
                    /** @description An event type */
                    eventCode?: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Reconciliation"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/reconciliation/mend": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Add up again the sums that differ from their facts or transactions, and reconcile */
        post: {
            parameters: {
                query?: {
                    /** @description The first instant of event time */
                    from?: string | number;
                    /** @description The instant after the last */
                    to?: string | number;
                    customer?: string | number;
                    /** @description An event type */
                    eventCode?: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Reconciliation"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/reconciliation/processed-facts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List facts, each with its wallet transactions and its raw event */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    customer?: string | number;
                    /** @description The facts that are billed in this invoice */
                    invoice?: string;
                    /** @description The id of an invoice's line */
                    line?: string;
                    /** @description An event's own id */
                    rawEventId?: string | number;
                    /** @description 0 is live rating before any replay */
                    revision?: number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["ExplainedFact"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/reconciliation/processed-facts/sum": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Count and add up the facts of an invoice's line */
        get: {
            parameters: {
                query: {
                    invoice: string;
                    line: string;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            facts: number;
                            /** Format: decimal */
                            quantity: string;
                            /** Format: decimal */
                            billable: string;
                            /**
                             * Format: decimal
                             * @description What they add to the line, unrounded
                             */
                            amount: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/reconciliation/processed-facts/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The facts of an invoice's line as CSV, signed so that each column adds up */
        get: {
            parameters: {
                query: {
                    invoice: string;
                    line: string;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description One row for each fact */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "text/csv": string;
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/facts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A lane's facts in order, with no gaps */
        get: {
            parameters: {
                query: {
                    /** @description The `next` of the page before; it replaces `after` */
                    cursor?: number;
                    limit?: number;
                    lane: number;
                    /** @description The last sequence that the reader has */
                    after?: number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["Fact"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                            epoch: number;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/facts/checkpoint": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Where every lane of facts stands */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Checkpoint"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/webhooks/deliveries": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List webhook deliveries, oldest first */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    status?: "pending" | "delivered" | "failed";
                    order?: "newest";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: components["schemas"]["WebhookDelivery"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/webhooks/deliveries/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Send a webhook again */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["WebhookDelivery"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/replay": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List replays, newest first */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    status?: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                jobId: string;
                                /** @enum {string} */
                                kind: "replay" | "void" | "subscription" | "trial";
                                /** @enum {string} */
                                status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                                revision: number;
                                dryRun: boolean;
                                /** @description Null where each period keeps its prices */
                                catalogVersion: number | null;
                                customer: string | null;
                                from: string | null;
                                to: string | null;
                                eventCode: string | null;
                                offsets: {
                                    [key: string]: number;
                                } | null;
                                reason: string | null;
                                progress: {
                                    events: number;
                                    accounts: number;
                                    compared: number;
                                    promoted: number;
                                    failed: number;
                                };
                                readonly cursor: {
                                    partition: number;
                                    from: number;
                                    next: number;
                                    until: number;
                                }[];
                                /** @description Of a void by identity: how many different ones it names */
                                namedEvents: number | null;
                                /** @description Of a void: the identities that no event has */
                                readonly unknownEvents: {
                                    customer: string;
                                    source: string;
                                    type: string;
                                    id: string;
                                }[];
                                /** @description Of a void by filter */
                                filter: {
                                    type?: string;
                                    source?: string;
                                    where?: {
                                        [key: string]: string[];
                                    };
                                } | null;
                                /** @description Of a void: what it takes off. It is complete once the job is `ready` or `promoted` */
                                voided: {
                                    events: number;
                                    readonly totals: {
                                        currency: string;
                                        /**
                                         * Format: decimal
                                         * @description Off the bills, before credit
                                         */
                                        amount: string;
                                        /**
                                         * Format: decimal
                                         * @description The part of it that wallets had paid
                                         */
                                        credit: string;
                                    }[];
                                } | null;
                                error: string | null;
                                /** Format: date-time */
                                createdAt: string;
                                /** Format: date-time */
                                updatedAt: string;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /** Rate past events again */
        post: {
            parameters: {
                query?: never;
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        offsets?: {
                            [key: string]: number | string;
                        } | null;
                        from?: string | number | null;
                        to?: string | number | null;
                        customer?: string | number | null;
                        eventCode?: string | number | null;
                        catalogVersion?: (number | string) | null;
                        /** @description A whole catalog to try, as an object or as the text of its file */
                        catalog?: ({
                            [key: string]: unknown;
                        } | string) | null;
                        dryRun?: boolean | null;
                        reason?: string | null;
                        /** @description Leave closed periods alone */
                        openOnly?: boolean;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            jobId: string;
                            /** @enum {string} */
                            kind: "replay" | "void" | "subscription" | "trial";
                            /** @enum {string} */
                            status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                            revision: number;
                            dryRun: boolean;
                            /** @description Null where each period keeps its prices */
                            catalogVersion: number | null;
                            customer: string | null;
                            from: string | null;
                            to: string | null;
                            eventCode: string | null;
                            offsets: {
                                [key: string]: number;
                            } | null;
                            reason: string | null;
                            progress: {
                                events: number;
                                accounts: number;
                                compared: number;
                                promoted: number;
                                failed: number;
                            };
                            readonly cursor: {
                                partition: number;
                                from: number;
                                next: number;
                                until: number;
                            }[];
                            /** @description Of a void by identity: how many different ones it names */
                            namedEvents: number | null;
                            /** @description Of a void: the identities that no event has */
                            readonly unknownEvents: {
                                customer: string;
                                source: string;
                                type: string;
                                id: string;
                            }[];
                            /** @description Of a void by filter */
                            filter: {
                                type?: string;
                                source?: string;
                                where?: {
                                    [key: string]: string[];
                                };
                            } | null;
                            /** @description Of a void: what it takes off. It is complete once the job is `ready` or `promoted` */
                            voided: {
                                events: number;
                                readonly totals: {
                                    currency: string;
                                    /**
                                     * Format: decimal
                                     * @description Off the bills, before credit
                                     */
                                    amount: string;
                                    /**
                                     * Format: decimal
                                     * @description The part of it that wallets had paid
                                     */
                                    credit: string;
                                }[];
                            } | null;
                            error: string | null;
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            updatedAt: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/events/void": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take events off the bill, by identity or by filter */
        post: {
            parameters: {
                query?: never;
                header?: {
                    /** @description A repeat with the same key and request gets the first answer */
                    "idempotency-key"?: string;
                };
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description Or else a filter, as of GET /events */
                        events?: {
                            customer: string | number;
                            source?: ("" | string | number) | null;
                            type: string | number;
                            id: string | number;
                        }[];
                        customer?: string | number;
                        type?: string | number;
                        source?: "" | string | number;
                        /** @description The earliest event time */
                        from?: string | number;
                        /** @description The event time before which it ends */
                        to?: string | number;
                        /** @description Each property has this value, or one of these */
                        where?: {
                            [key: string]: (string | number | boolean) | (string | number | boolean)[];
                        };
                        dryRun?: boolean | null;
                        reason?: string | null;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                202: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            jobId: string;
                            /** @enum {string} */
                            kind: "replay" | "void" | "subscription" | "trial";
                            /** @enum {string} */
                            status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                            revision: number;
                            dryRun: boolean;
                            /** @description Null where each period keeps its prices */
                            catalogVersion: number | null;
                            customer: string | null;
                            from: string | null;
                            to: string | null;
                            eventCode: string | null;
                            offsets: {
                                [key: string]: number;
                            } | null;
                            reason: string | null;
                            progress: {
                                events: number;
                                accounts: number;
                                compared: number;
                                promoted: number;
                                failed: number;
                            };
                            readonly cursor: {
                                partition: number;
                                from: number;
                                next: number;
                                until: number;
                            }[];
                            /** @description Of a void by identity: how many different ones it names */
                            namedEvents: number | null;
                            /** @description Of a void: the identities that no event has */
                            readonly unknownEvents: {
                                customer: string;
                                source: string;
                                type: string;
                                id: string;
                            }[];
                            /** @description Of a void by filter */
                            filter: {
                                type?: string;
                                source?: string;
                                where?: {
                                    [key: string]: string[];
                                };
                            } | null;
                            /** @description Of a void: what it takes off. It is complete once the job is `ready` or `promoted` */
                            voided: {
                                events: number;
                                readonly totals: {
                                    currency: string;
                                    /**
                                     * Format: decimal
                                     * @description Off the bills, before credit
                                     */
                                    amount: string;
                                    /**
                                     * Format: decimal
                                     * @description The part of it that wallets had paid
                                     */
                                    credit: string;
                                }[];
                            } | null;
                            error: string | null;
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            updatedAt: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/replay/{jobId}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A replay and its progress */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    jobId: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            jobId: string;
                            /** @enum {string} */
                            kind: "replay" | "void" | "subscription" | "trial";
                            /** @enum {string} */
                            status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                            revision: number;
                            dryRun: boolean;
                            /** @description Null where each period keeps its prices */
                            catalogVersion: number | null;
                            customer: string | null;
                            from: string | null;
                            to: string | null;
                            eventCode: string | null;
                            offsets: {
                                [key: string]: number;
                            } | null;
                            reason: string | null;
                            progress: {
                                events: number;
                                accounts: number;
                                compared: number;
                                promoted: number;
                                failed: number;
                            };
                            readonly cursor: {
                                partition: number;
                                from: number;
                                next: number;
                                until: number;
                            }[];
                            /** @description Of a void by identity: how many different ones it names */
                            namedEvents: number | null;
                            /** @description Of a void: the identities that no event has */
                            readonly unknownEvents: {
                                customer: string;
                                source: string;
                                type: string;
                                id: string;
                            }[];
                            /** @description Of a void by filter */
                            filter: {
                                type?: string;
                                source?: string;
                                where?: {
                                    [key: string]: string[];
                                };
                            } | null;
                            /** @description Of a void: what it takes off. It is complete once the job is `ready` or `promoted` */
                            voided: {
                                events: number;
                                readonly totals: {
                                    currency: string;
                                    /**
                                     * Format: decimal
                                     * @description Off the bills, before credit
                                     */
                                    amount: string;
                                    /**
                                     * Format: decimal
                                     * @description The part of it that wallets had paid
                                     */
                                    credit: string;
                                }[];
                            } | null;
                            error: string | null;
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            updatedAt: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/replay/{jobId}/diff": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The periods that change, largest first */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                };
                header?: never;
                path: {
                    jobId: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                customer: string;
                                invoiceId: string;
                                /** Format: date-time */
                                periodStart: string;
                                /** Format: date-time */
                                periodEnd: string;
                                /** @description The difference is then billed as an adjustment, in a later period */
                                closed: boolean;
                                currency: string;
                                /** Format: decimal */
                                before: string;
                                /** Format: decimal */
                                after: string;
                                /** Format: decimal */
                                difference: string;
                                readonly lines: {
                                    id: string;
                                    kind: string;
                                    charge: string | null;
                                    group: {
                                        [key: string]: string | null;
                                    };
                                    priceFrom: string | null;
                                    before: {
                                        /** Format: decimal */
                                        quantity: string;
                                        /** Format: decimal */
                                        exactAmount: string;
                                        /** Format: decimal */
                                        amount: string;
                                    };
                                    after: {
                                        /** Format: decimal */
                                        quantity: string;
                                        /** Format: decimal */
                                        exactAmount: string;
                                        /** Format: decimal */
                                        amount: string;
                                    };
                                }[];
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                            /** @enum {string} */
                            status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                            readonly totals: {
                                currency: string;
                                /** Format: decimal */
                                before: string;
                                /** Format: decimal */
                                after: string;
                                /** Format: decimal */
                                difference: string;
                                periods: number;
                            }[];
                            /** @description The first page of /replay/{jobId}/events */
                            events: {
                                readonly data: {
                                    customer: string;
                                    source: string;
                                    type: string;
                                    id: string;
                                    partition: number;
                                    offset: number;
                                    /** Format: date-time */
                                    time: string;
                                    before: {
                                        /** @enum {string} */
                                        status: "rated" | "unrated" | "duplicate" | "rejected";
                                        reason: string | null;
                                    };
                                    after: {
                                        /** @enum {string} */
                                        status: "rated" | "unrated" | "duplicate" | "rejected";
                                        reason: string | null;
                                    };
                                }[];
                                /** @description The cursor of the next page; null on the last */
                                next: string | null;
                                count: number;
                            };
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/replay/{jobId}/customers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The customers whose bills change in one currency, largest change first */
        get: {
            parameters: {
                query: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    currency: string;
                };
                header?: never;
                path: {
                    jobId: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                /** Format: decimal */
                                before: string;
                                /** Format: decimal */
                                after: string;
                                /** Format: decimal */
                                difference: string;
                                customer: string;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                            /** @description How many customers' bills change by each share. Null is no bound */
                            readonly spread: {
                                fromPercent: number | null;
                                toPercent: number | null;
                                customers: number;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/replay/{jobId}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The events whose verdict changes */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                };
                header?: never;
                path: {
                    jobId: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                customer: string;
                                source: string;
                                type: string;
                                id: string;
                                partition: number;
                                offset: number;
                                /** Format: date-time */
                                time: string;
                                before: {
                                    /** @enum {string} */
                                    status: "rated" | "unrated" | "duplicate" | "rejected";
                                    reason: string | null;
                                };
                                after: {
                                    /** @enum {string} */
                                    status: "rated" | "unrated" | "duplicate" | "rejected";
                                    reason: string | null;
                                };
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/replay/{jobId}/promote": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Promote a dry run that is ready */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    jobId: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            jobId: string;
                            /** @enum {string} */
                            kind: "replay" | "void" | "subscription" | "trial";
                            /** @enum {string} */
                            status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                            revision: number;
                            dryRun: boolean;
                            /** @description Null where each period keeps its prices */
                            catalogVersion: number | null;
                            customer: string | null;
                            from: string | null;
                            to: string | null;
                            eventCode: string | null;
                            offsets: {
                                [key: string]: number;
                            } | null;
                            reason: string | null;
                            progress: {
                                events: number;
                                accounts: number;
                                compared: number;
                                promoted: number;
                                failed: number;
                            };
                            readonly cursor: {
                                partition: number;
                                from: number;
                                next: number;
                                until: number;
                            }[];
                            /** @description Of a void by identity: how many different ones it names */
                            namedEvents: number | null;
                            /** @description Of a void: the identities that no event has */
                            readonly unknownEvents: {
                                customer: string;
                                source: string;
                                type: string;
                                id: string;
                            }[];
                            /** @description Of a void by filter */
                            filter: {
                                type?: string;
                                source?: string;
                                where?: {
                                    [key: string]: string[];
                                };
                            } | null;
                            /** @description Of a void: what it takes off. It is complete once the job is `ready` or `promoted` */
                            voided: {
                                events: number;
                                readonly totals: {
                                    currency: string;
                                    /**
                                     * Format: decimal
                                     * @description Off the bills, before credit
                                     */
                                    amount: string;
                                    /**
                                     * Format: decimal
                                     * @description The part of it that wallets had paid
                                     */
                                    credit: string;
                                }[];
                            } | null;
                            error: string | null;
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            updatedAt: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/replay/{jobId}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stop a replay; the accounts already promoted stay so */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    jobId: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            jobId: string;
                            /** @enum {string} */
                            kind: "replay" | "void" | "subscription" | "trial";
                            /** @enum {string} */
                            status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                            revision: number;
                            dryRun: boolean;
                            /** @description Null where each period keeps its prices */
                            catalogVersion: number | null;
                            customer: string | null;
                            from: string | null;
                            to: string | null;
                            eventCode: string | null;
                            offsets: {
                                [key: string]: number;
                            } | null;
                            reason: string | null;
                            progress: {
                                events: number;
                                accounts: number;
                                compared: number;
                                promoted: number;
                                failed: number;
                            };
                            readonly cursor: {
                                partition: number;
                                from: number;
                                next: number;
                                until: number;
                            }[];
                            /** @description Of a void by identity: how many different ones it names */
                            namedEvents: number | null;
                            /** @description Of a void: the identities that no event has */
                            readonly unknownEvents: {
                                customer: string;
                                source: string;
                                type: string;
                                id: string;
                            }[];
                            /** @description Of a void by filter */
                            filter: {
                                type?: string;
                                source?: string;
                                where?: {
                                    [key: string]: string[];
                                };
                            } | null;
                            /** @description Of a void: what it takes off. It is complete once the job is `ready` or `promoted` */
                            voided: {
                                events: number;
                                readonly totals: {
                                    currency: string;
                                    /**
                                     * Format: decimal
                                     * @description Off the bills, before credit
                                     */
                                    amount: string;
                                    /**
                                     * Format: decimal
                                     * @description The part of it that wallets had paid
                                     */
                                    credit: string;
                                }[];
                            } | null;
                            error: string | null;
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            updatedAt: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/replay/{jobId}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Go on with a cancelled or failed replay */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    jobId: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            jobId: string;
                            /** @enum {string} */
                            kind: "replay" | "void" | "subscription" | "trial";
                            /** @enum {string} */
                            status: "queued" | "running" | "ready" | "promoting" | "promoted" | "cancelled" | "failed";
                            revision: number;
                            dryRun: boolean;
                            /** @description Null where each period keeps its prices */
                            catalogVersion: number | null;
                            customer: string | null;
                            from: string | null;
                            to: string | null;
                            eventCode: string | null;
                            offsets: {
                                [key: string]: number;
                            } | null;
                            reason: string | null;
                            progress: {
                                events: number;
                                accounts: number;
                                compared: number;
                                promoted: number;
                                failed: number;
                            };
                            readonly cursor: {
                                partition: number;
                                from: number;
                                next: number;
                                until: number;
                            }[];
                            /** @description Of a void by identity: how many different ones it names */
                            namedEvents: number | null;
                            /** @description Of a void: the identities that no event has */
                            readonly unknownEvents: {
                                customer: string;
                                source: string;
                                type: string;
                                id: string;
                            }[];
                            /** @description Of a void by filter */
                            filter: {
                                type?: string;
                                source?: string;
                                where?: {
                                    [key: string]: string[];
                                };
                            } | null;
                            /** @description Of a void: what it takes off. It is complete once the job is `ready` or `promoted` */
                            voided: {
                                events: number;
                                readonly totals: {
                                    currency: string;
                                    /**
                                     * Format: decimal
                                     * @description Off the bills, before credit
                                     */
                                    amount: string;
                                    /**
                                     * Format: decimal
                                     * @description The part of it that wallets had paid
                                     */
                                    credit: string;
                                }[];
                            } | null;
                            error: string | null;
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            updatedAt: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/overview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Revenue, usage and verdicts by day, and the lag */
        get: {
            parameters: {
                query?: {
                    /** @description Taken back to the start of its UTC day. By default 30 days */
                    from?: string | number;
                    /** @description Taken on to the start of a UTC day. By default now */
                    to?: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["Overview"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/margin": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What usage earns and costs, by group */
        get: {
            parameters: {
                query?: {
                    /** @description Event time. A plain date is midnight in each customer's time zone */
                    from?: string | number;
                    to?: string | number;
                    /** @description With commas: `customer`, `month`, `charge`, and properties in a charge's `groupBy` */
                    groupBy?: string;
                    customer?: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            data: components["schemas"]["Margin"][];
                            /** @description Where there are any: the cycles with usage that are left out, since they are erased */
                            erasedCycles?: number;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/lanes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Each lane, the accounts set aside and the accepted gaps */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            epoch: number;
                            readonly lanes: {
                                lane: number;
                                raterOffset: number;
                                sinkOffset: number;
                                baseOffset: number;
                                waitingRecords: number;
                                waitingFacts: number;
                                stopped: {
                                    code: string;
                                    message: string;
                                } | null;
                            }[];
                            readonly setAside: {
                                customer: string;
                                reason: string;
                                unratedEvents: number;
                            }[];
                            readonly gaps: {
                                lane: number;
                                fromOffset: number;
                                /** @description The first offset after the gap. Null where a whole topic was lost */
                                toOffset: number | null;
                                /** @description The records are billed, and only their raw copy is missing */
                                rated: boolean;
                                cause: string;
                                reason: string;
                                /** Format: date-time */
                                acceptedAt: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/lanes/recover": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume lanes whose records Kafka no longer holds
         * @description It answers when it is done, and goes on if the caller leaves. It can be run again.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description By default every lane */
                        lane?: number;
                        /** @description The reason for going on without records that are gone. Without one, nothing is skipped */
                        acceptLoss?: string;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            lanes: {
                                lane: number;
                                cause: string;
                                ratedFromRawTable: number;
                                /** @description Recorded if the lane has resumed, and else what resuming would skip */
                                readonly gaps: {
                                    lane: number;
                                    fromOffset: number;
                                    /** @description The first offset after the gap. Null where a whole topic was lost */
                                    toOffset: number | null;
                                    /** @description The records are billed, and only their raw copy is missing */
                                    rated: boolean;
                                    cause: string;
                                }[];
                                resumed: boolean;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/lanes/new-epoch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** How many of the ledger's entries the recovery that runs in this process has redone */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            done: number;
                            total: number;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /**
         * Bring a database that was restored from an older backup up to date from the log
         * @description It answers when it is done, and goes on if the caller leaves. It can be run again.
         */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description Even though no restore has been detected */
                        force?: boolean;
                        /** @description The reason for going on without records that are gone. Without one, nothing is skipped */
                        acceptLoss?: string;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            epoch: number;
                            /** @description Facts of earlier epochs after these sequences are void */
                            readonly lanes: {
                                lane: number;
                                afterSequence: number;
                            }[];
                            /** @description The final invoices that came back */
                            invoices: number;
                            readonly differences: {
                                id: string;
                                number: number;
                                customer: string;
                                /** Format: decimal */
                                total: string;
                                /**
                                 * Format: decimal
                                 * @description What the usage comes to, as it was rated again
                                 */
                                rebuiltTotal: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/history/archive": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Move what is past the retention into the archive now */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description Each is one customer's UTC month */
                            months: number;
                            /** @description Months that were in use, and wait for the next run */
                            skipped: number;
                            /** @description New files. A month that was only thawed needs none */
                            files: number;
                            /** @description In the new files */
                            rows: {
                                events: number;
                                facts: number;
                                replayed: number;
                            };
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/history/thaw": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Put archived months back into history for a day */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        customer?: string | number;
                        /** @description The earliest event time */
                        from?: string | number;
                        /** @description The event time before which it ends */
                        to?: string | number;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            /** @description Each is one customer's UTC month */
                            months: number;
                            rows: number;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/portal-links": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a customer's portal links, newest first and without their tokens */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                id: string;
                                customer: string;
                                /** @enum {string} */
                                status: "active" | "expired" | "revoked";
                                readonly dimensions: string[];
                                /** Format: date-time */
                                createdAt: string;
                                /** Format: date-time */
                                expiresAt: string;
                                revokedAt: string | null;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /** Make a link to a customer's portal */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /**
                         * @description Seconds, or an ISO 8601 duration. At most a year
                         * @default PT1H
                         */
                        expiresIn?: string | number;
                        /** @description The event properties that it shows, besides those by which the customer's charges are grouped */
                        dimensions?: (string | number)[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                201: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            id: string;
                            customer: string;
                            /** @enum {string} */
                            status: "active" | "expired" | "revoked";
                            readonly dimensions: string[];
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            expiresAt: string;
                            revokedAt: string | null;
                            /** @description The portal's page, with the token in its fragment */
                            url: string;
                            /** @description A bearer key. It cannot be read again */
                            token: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/portal-links/{link}/revoke": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Revoke a portal link */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                    link: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            id: string;
                            customer: string;
                            /** @enum {string} */
                            status: "active" | "expired" | "revoked";
                            readonly dimensions: string[];
                            /** Format: date-time */
                            createdAt: string;
                            /** Format: date-time */
                            expiresAt: string;
                            revokedAt: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/summary": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A customer's plan, meters and forecast */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": components["schemas"]["CustomerSummary"];
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/wallet/burn-down": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A wallet's balance on each of the last 30 days */
        get: {
            parameters: {
                query?: {
                    currency?: string;
                };
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            currency: string | null;
                            readonly days: {
                                /** Format: date-time */
                                start: string;
                                /** Format: decimal */
                                used: string;
                                /**
                                 * Format: decimal
                                 * @description At its end
                                 */
                                balance: string;
                            }[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/customers/{id}/spend-alert": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A customer's own spend alert */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            alert: {
                                /** Format: decimal */
                                amount: string;
                                currency: string;
                            } | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        /** Raise alert.triggered when a cycle's usage costs this much */
        put: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description In the currency of the current cycle */
                        amount: string | number;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            alert: {
                                /** Format: decimal */
                                amount: string;
                                currency: string;
                            };
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        post?: never;
        /** Remove a customer's spend alert */
        delete: {
            parameters: {
                query?: never;
                header?: never;
                path: {
                    id: string | number;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            alert: {
                                /** Format: decimal */
                                amount: string;
                                currency: string;
                            } | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List all the keys, without their secrets */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly data: {
                                id: string;
                                name: string;
                                /** @description The first characters of the secret, to recognize it by */
                                prefix: string;
                                readonly scopes: ("ingest" | "read" | "admin")[];
                                /** Format: date-time */
                                createdAt: string;
                                revokedAt: string | null;
                            }[];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        /** Make a key */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @default  */
                        name?: string;
                        scopes: ("ingest" | "read" | "admin")[];
                    };
                };
            };
            responses: {
                /** @description Default Response */
                201: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            id: string;
                            name: string;
                            /** @description The first characters of the secret, to recognize it by */
                            prefix: string;
                            readonly scopes: ("ingest" | "read" | "admin")[];
                            /** Format: date-time */
                            createdAt: string;
                            revokedAt: string | null;
                            /** @description The secret. It cannot be read again */
                            key: string;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/keys/current": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What the request's own key may do */
        get: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly scopes: ("ingest" | "read" | "admin")[];
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/keys/revoke": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Revoke a key */
        post: {
            parameters: {
                query?: never;
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody: {
                content: {
                    "application/json": {
                        /** @description Its id, or the secret itself, which may be a portal link's token */
                        key: string;
                    };
                };
            };
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            id: string;
                            name: string;
                            /** @description The first characters of the secret, to recognize it by */
                            prefix: string;
                            readonly scopes: ("ingest" | "read" | "admin")[];
                            /** Format: date-time */
                            createdAt: string;
                            revokedAt: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List who changed what, newest first */
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    cursor?: string;
                    limit?: number;
                    /** @description `KIND:ID` or an id. A customer or an invoice stands for all that is its own */
                    target?: string;
                    /** @description A key's name or id */
                    actor?: string;
                    /** @description Such as `grant.revoke`, or `grant` for all of that kind */
                    action?: string;
                    from?: string | number;
                    to?: string | number;
                };
                header?: never;
                path?: never;
                cookie?: never;
            };
            requestBody?: never;
            responses: {
                /** @description Default Response */
                200: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/json": {
                            readonly entries: components["schemas"]["AuditEntry"][];
                            /** @description The cursor of the next page; null on the last */
                            next: string | null;
                        };
                    };
                };
                /** @description A refusal or a failure */
                default: {
                    headers: {
                        [name: string]: unknown;
                    };
                    content: {
                        "application/problem+json": components["schemas"]["Problem"];
                    };
                };
            };
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Address: {
            line1?: string;
            line2?: string;
            city?: string;
            postalCode?: string;
            region?: string;
            country?: string;
        };
        AddressInput: {
            line1?: string;
            line2?: string;
            city?: string;
            postalCode?: string;
            region?: string;
            country?: string;
        };
        AuditEntry: {
            id: string;
            /** Format: date-time */
            time: string;
            /** @description The key's name */
            actor: string;
            keyId: string | null;
            action: string;
            /** @description `KIND:ID`, such as `grant:welcome` */
            target: string;
            customer: string | null;
            /** @description Null where it was created */
            before: {
                [key: string]: unknown;
            } | null;
            /** @description Null where it was removed */
            after: {
                [key: string]: unknown;
            } | null;
            /** @description Each thing that it changed */
            readonly changes: {
                /** @description `KIND:ID`, such as `grant:welcome` */
                target: string;
                customer: string | null;
                /** @description Null where it was created */
                before: {
                    [key: string]: unknown;
                } | null;
                /** @description Null where it was removed */
                after: {
                    [key: string]: unknown;
                } | null;
            }[];
            /** @description How many writes `changes` leaves out. Those that `target` matches are listed first */
            moreChanges: number;
        };
        AuditEntryInput: {
            id: string;
            /** Format: date-time */
            time: string;
            /** @description The key's name */
            actor: string;
            keyId: string | null;
            action: string;
            /** @description `KIND:ID`, such as `grant:welcome` */
            target: string;
            customer: string | null;
            /** @description Null where it was created */
            before: {
                [key: string]: unknown;
            } | null;
            /** @description Null where it was removed */
            after: {
                [key: string]: unknown;
            } | null;
            /** @description Each thing that it changed */
            readonly changes: {
                /** @description `KIND:ID`, such as `grant:welcome` */
                target: string;
                customer: string | null;
                /** @description Null where it was created */
                before: {
                    [key: string]: unknown;
                } | null;
                /** @description Null where it was removed */
                after: {
                    [key: string]: unknown;
                } | null;
            }[];
            /** @description How many writes `changes` leaves out. Those that `target` matches are listed first */
            moreChanges: number;
        };
        Budget: {
            name: string;
            where: {
                [key: string]: unknown;
            };
            /** @enum {string} */
            period: "minute" | "hour" | "day" | "cycle";
            /** Format: decimal */
            amount?: string;
            meter?: string;
            /** Format: decimal */
            quantity?: string;
            /**
             * Format: decimal
             * @description Rated so far in the present window
             */
            used: string;
            /**
             * Format: decimal
             * @description Holds and usage that is not yet rated come out of it
             */
            remaining: string;
            /** @description Null while the customer has no plan */
            resetsAt: string | null;
        };
        BudgetInput: {
            name: string;
            where: {
                [key: string]: unknown;
            };
            /** @enum {string} */
            period: "minute" | "hour" | "day" | "cycle";
            /** Format: decimal */
            amount?: string;
            meter?: string;
            /** Format: decimal */
            quantity?: string;
            /**
             * Format: decimal
             * @description Rated so far in the present window
             */
            used: string;
            /**
             * Format: decimal
             * @description Holds and usage that is not yet rated come out of it
             */
            remaining: string;
            /** @description Null while the customer has no plan */
            resetsAt: string | null;
        };
        CatalogChange: {
            /**
             * @description A price has `moved` where it passed one that may match the same groups
             * @enum {string}
             */
            change: "added" | "removed" | "changed" | "moved";
            /** @description From the top of the catalog down */
            readonly place: {
                /** @enum {string} */
                kind: "meter" | "priceTable" | "row" | "column" | "plan" | "charge" | "price" | "tier" | "factor" | "tax" | "webhook" | "alert" | "source" | "term";
                name: string;
            }[];
            /** @description For people */
            before: string | null;
            after: string | null;
        };
        CatalogChangeInput: {
            /**
             * @description A price has `moved` where it passed one that may match the same groups
             * @enum {string}
             */
            change: "added" | "removed" | "changed" | "moved";
            /** @description From the top of the catalog down */
            readonly place: {
                /** @enum {string} */
                kind: "meter" | "priceTable" | "row" | "column" | "plan" | "charge" | "price" | "tier" | "factor" | "tax" | "webhook" | "alert" | "source" | "term";
                name: string;
            }[];
            /** @description For people */
            before: string | null;
            after: string | null;
        };
        Checkpoint: {
            environmentId: string;
            topic: string;
            epoch: number;
            readonly lanes: {
                lane: number;
                /** @description The last one issued */
                sequence: number;
            }[];
            /** @description When the epoch began, the lane's facts after this sequence became void */
            readonly restores: {
                epoch: number;
                lane: number;
                afterSequence: number;
            }[];
        };
        CheckpointInput: {
            environmentId: string;
            topic: string;
            epoch: number;
            readonly lanes: {
                lane: number;
                /** @description The last one issued */
                sequence: number;
            }[];
            /** @description When the epoch began, the lane's facts after this sequence became void */
            readonly restores: {
                epoch: number;
                lane: number;
                afterSequence: number;
            }[];
        };
        Commitment: {
            id: string;
            /**
             * @description Invoiced at its start and drawn down, or trued up at its end
             * @enum {string}
             */
            type: "prepaid" | "postpaid";
            /** @enum {string} */
            status: "scheduled" | "active" | "ended";
            currency: string;
            /** Format: decimal */
            amount: string;
            /** Format: date-time */
            start: string;
            /** Format: date-time */
            end: string;
            charges: string[] | null;
            /** Format: decimal */
            rollover: string;
            /**
             * Format: decimal
             * @description What the term before it has added
             */
            rolledIn: string;
            /**
             * Format: decimal
             * @description What credit notes against its invoice have taken back
             */
            refunded: string;
            /**
             * Format: decimal
             * @description With the usage of the drafts
             */
            used: string;
            /**
             * Format: decimal
             * @description `amount` + `rolledIn` − `refunded` − `used`. Once it has ended, the sum of the next three
             */
            remaining: string;
            /** Format: decimal */
            rolledOver: string;
            /** Format: decimal */
            lapsed: string;
            /** Format: decimal */
            trueUp: string;
            /** @description At the present rate. Null where it outlasts its term, or nothing remains */
            runsOutAt: string | null;
            /** @description For each cycle that has drawn on it: how much, and what was left after */
            readonly burnDown: {
                /** Format: date-time */
                start: string;
                /** Format: decimal */
                used: string;
                /** Format: decimal */
                remaining: string;
            }[];
            /** Format: date-time */
            createdAt: string;
        };
        CommitmentInput: {
            id: string;
            /**
             * @description Invoiced at its start and drawn down, or trued up at its end
             * @enum {string}
             */
            type: "prepaid" | "postpaid";
            /** @enum {string} */
            status: "scheduled" | "active" | "ended";
            currency: string;
            /** Format: decimal */
            amount: string;
            /** Format: date-time */
            start: string;
            /** Format: date-time */
            end: string;
            charges: string[] | null;
            /** Format: decimal */
            rollover: string;
            /**
             * Format: decimal
             * @description What the term before it has added
             */
            rolledIn: string;
            /**
             * Format: decimal
             * @description What credit notes against its invoice have taken back
             */
            refunded: string;
            /**
             * Format: decimal
             * @description With the usage of the drafts
             */
            used: string;
            /**
             * Format: decimal
             * @description `amount` + `rolledIn` − `refunded` − `used`. Once it has ended, the sum of the next three
             */
            remaining: string;
            /** Format: decimal */
            rolledOver: string;
            /** Format: decimal */
            lapsed: string;
            /** Format: decimal */
            trueUp: string;
            /** @description At the present rate. Null where it outlasts its term, or nothing remains */
            runsOutAt: string | null;
            /** @description For each cycle that has drawn on it: how much, and what was left after */
            readonly burnDown: {
                /** Format: date-time */
                start: string;
                /** Format: decimal */
                used: string;
                /** Format: decimal */
                remaining: string;
            }[];
            /** Format: date-time */
            createdAt: string;
        };
        Comparison: {
            agrees: boolean;
            /** Format: decimal */
            tolerance: string;
            counts: {
                [key: string]: number;
            };
            totals: {
                currency: string | null;
                /** Format: decimal */
                ours: string;
                /** Format: decimal */
                theirs: string;
                /**
                 * Format: decimal
                 * @description Ours less theirs
                 */
                difference: string;
            }[];
            /** @description By customer, then start */
            periods: {
                customer: string;
                /** @description Ours, or as they wrote it where we have no such period */
                periodStart: string;
                currency: string | null;
                /** @enum {string} */
                status: "agrees" | "differs" | "onlyOurs" | "onlyTheirs";
                ours: string | null;
                theirs: string | null;
                /**
                 * Format: decimal
                 * @description Ours less theirs
                 */
                difference: string;
                /** @description The ids of ours */
                invoices: string[];
                /** @description Whether one of ours can still change */
                draft: boolean;
                /** @description Of theirs */
                references: string[];
                /** @description A likely cause, for people */
                note: string | null;
                lines: {
                    /** @description Our charge or line kind; null where we have no such line */
                    line: string | null;
                    theirLine: string | null;
                    ours: string | null;
                    theirs: string | null;
                    /** @description Ours less theirs; null where they gave no lines */
                    difference: string | null;
                    ourQuantity: string | null;
                    theirQuantity: string | null;
                }[];
            }[];
        };
        ComparisonInput: {
            agrees: boolean;
            /** Format: decimal */
            tolerance: string;
            counts: {
                [key: string]: number;
            };
            totals: {
                currency: string | null;
                /** Format: decimal */
                ours: string;
                /** Format: decimal */
                theirs: string;
                /**
                 * Format: decimal
                 * @description Ours less theirs
                 */
                difference: string;
            }[];
            /** @description By customer, then start */
            periods: {
                customer: string;
                /** @description Ours, or as they wrote it where we have no such period */
                periodStart: string;
                currency: string | null;
                /** @enum {string} */
                status: "agrees" | "differs" | "onlyOurs" | "onlyTheirs";
                ours: string | null;
                theirs: string | null;
                /**
                 * Format: decimal
                 * @description Ours less theirs
                 */
                difference: string;
                /** @description The ids of ours */
                invoices: string[];
                /** @description Whether one of ours can still change */
                draft: boolean;
                /** @description Of theirs */
                references: string[];
                /** @description A likely cause, for people */
                note: string | null;
                lines: {
                    /** @description Our charge or line kind; null where we have no such line */
                    line: string | null;
                    theirLine: string | null;
                    ours: string | null;
                    theirs: string | null;
                    /** @description Ours less theirs; null where they gave no lines */
                    difference: string | null;
                    ourQuantity: string | null;
                    theirQuantity: string | null;
                }[];
            }[];
        };
        Customer: {
            /** @description The `customer` of its events */
            id: string;
            name: string | null;
            metadata: {
                [key: string]: unknown;
            };
            enforcement: {
                /**
                 * @description What enforcement does while it cannot reach Meterline
                 * @enum {string}
                 */
                onOutage?: "admit" | "refuse";
            };
            billing: {
                legalName?: string;
                address?: components["schemas"]["Address"];
                taxId?: string;
                purchaseOrder?: string;
                taxes?: string[];
                /** @enum {string} */
                taxTreatment?: "standard" | "exempt" | "reverseCharge";
                exemptionReason?: string;
                stripeCustomerId?: string;
            };
            parent: string | null;
            /** Format: date-time */
            createdAt: string;
        };
        CustomerInput: {
            /** @description The `customer` of its events */
            id: string;
            name: string | null;
            metadata: {
                [key: string]: unknown;
            };
            enforcement: {
                /**
                 * @description What enforcement does while it cannot reach Meterline
                 * @enum {string}
                 */
                onOutage?: "admit" | "refuse";
            };
            billing: {
                legalName?: string;
                address?: components["schemas"]["AddressInput"];
                taxId?: string;
                purchaseOrder?: string;
                taxes?: string[];
                /** @enum {string} */
                taxTreatment?: "standard" | "exempt" | "reverseCharge";
                exemptionReason?: string;
                stripeCustomerId?: string;
            };
            parent: string | null;
            /** Format: date-time */
            createdAt: string;
        };
        CustomerSummary: {
            id: string;
            name: string | null;
            seller: string | null;
            timezone: string;
            /** @description Its `displayName`, or else its name */
            plan: string | null;
            /** @description Those that the current cycle bills */
            readonly meters: {
                meter: string;
                additive: boolean;
                readonly charges: {
                    charge: string;
                    displayName: string | null;
                }[];
                /** @description Its charges' `groupBy`, and the link's `dimensions` */
                readonly dimensions: string[];
            }[];
            forecast: components["schemas"]["Forecast"] | null;
            /** @description The current cycle's, if it has one of its own */
            invoiceId: string | null;
            /** @description Whether it has had members. `meters` and `forecast` cover theirs too */
            isPayer: boolean;
            /** @description The first 1,000 */
            readonly children: {
                id: string;
                name: string | null;
            }[];
        };
        CustomerSummaryInput: {
            id: string;
            name: string | null;
            seller: string | null;
            timezone: string;
            /** @description Its `displayName`, or else its name */
            plan: string | null;
            /** @description Those that the current cycle bills */
            readonly meters: {
                meter: string;
                additive: boolean;
                readonly charges: {
                    charge: string;
                    displayName: string | null;
                }[];
                /** @description Its charges' `groupBy`, and the link's `dimensions` */
                readonly dimensions: string[];
            }[];
            forecast: components["schemas"]["ForecastInput"] | null;
            /** @description The current cycle's, if it has one of its own */
            invoiceId: string | null;
            /** @description Whether it has had members. `meters` and `forecast` cover theirs too */
            isPayer: boolean;
            /** @description The first 1,000 */
            readonly children: {
                id: string;
                name: string | null;
            }[];
        };
        EndedReservation: {
            id: string;
            /** @enum {string} */
            status: "committed" | "released";
            signals: string[];
        };
        EndedReservationInput: {
            id: string;
            /** @enum {string} */
            status: "committed" | "released";
            signals: string[];
        };
        Erasure: {
            customer: string;
            /** Format: date-time */
            erasedAt: string;
            /** @description No event dated earlier is rated again. Null with no event or cycle */
            erasedBefore: string | null;
            /** @description How many are frozen */
            cycles: number;
            /** @description False while history is still to be gone through */
            finished: boolean;
        };
        ErasureInput: {
            customer: string;
            /** Format: date-time */
            erasedAt: string;
            /** @description No event dated earlier is rated again. Null with no event or cycle */
            erasedBefore: string | null;
            /** @description How many are frozen */
            cycles: number;
            /** @description False while history is still to be gone through */
            finished: boolean;
        };
        Event: {
            id: string;
            customer: string;
            type: string;
            /** @description RFC 3339, or epoch seconds, milliseconds, microseconds or nanoseconds. By default its arrival */
            time?: string | number;
            source?: string;
            quantity?: string | number;
            properties?: {
                [key: string]: unknown;
            };
            leases?: {
                [key: string]: string;
            };
        };
        EventInput: {
            id: string;
            customer: string;
            type: string;
            /** @description RFC 3339, or epoch seconds, milliseconds, microseconds or nanoseconds. By default its arrival */
            time?: string | number;
            source?: string;
            quantity?: string | number;
            properties?: {
                [key: string]: unknown;
            };
            leases?: {
                [key: string]: string;
            };
        };
        ExplainedFact: {
            factId: string;
            kind: string;
            rawEventId: string | null;
            idempotencyKey: string;
            epoch: number;
            lane: number;
            sequence: number;
            offset: number | null;
            tenantId: string;
            instanceId: string;
            environmentId: string;
            environmentKey: string;
            externalCustomerId: string;
            customerId: string;
            subscriptionId: string | null;
            planId: string | null;
            meterId: string | null;
            eventCode: string | null;
            source: string | null;
            group: {
                [key: string]: string | null;
            };
            eventTime: string;
            periodId: string;
            periodStart: string;
            periodEnd: string;
            invoiceId: string;
            billedPeriodStart: string;
            lineId: string | null;
            lineKind: string | null;
            priceFrom: string | null;
            rawQuantity: string;
            derivedQuantity: string;
            transformedQuantity: string;
            pricingQuantity: string;
            cumulativeQuantity: string;
            quotaOutcome: string;
            quotaConsumed: string;
            billableOverflow: string;
            chargeId: string | null;
            catalogVersion: number;
            currency: string;
            unitCost: string;
            totalCost: string;
            cumulativeCost: string;
            billingMode: string;
            walletDebitAmount: string;
            accruedAmount: string;
            creditAmount: string;
            revision: number;
            sign: number;
            replayed: boolean;
            processingVersion: number;
            factCount: number | null;
            /** @description False for a replay's per-event fact, which explains a correction and is never added up */
            published: boolean;
            walletTransactions: {
                id: string;
                /** @enum {string} */
                kind: "debit" | "refund";
                grantId: string;
                /** @description What it adds to the balance */
                amount: string;
                time: string;
            }[];
            /** @description Null where no event caused the fact, or the event is not stored */
            rawEvent: {
                partition: number;
                offset: number;
                id: string | null;
                type: string | null;
                source: string | null;
                time: string;
                arrivedAt: string;
                quantity: string | null;
                properties: {
                    [key: string]: unknown;
                } | null;
                status: string;
                reason: string | null;
            } | null;
            /** @description On a page's first fact with no event of a gauge's line: the levels that were set before the line began */
            carried?: {
                count: number;
                /** @description The events that set them, up to 100 */
                levels: {
                    id: string;
                    source: string;
                    time: string;
                    level: string;
                }[];
            };
        };
        ExplainedFactInput: {
            factId: string;
            kind: string;
            rawEventId: string | null;
            idempotencyKey: string;
            epoch: number;
            lane: number;
            sequence: number;
            offset: number | null;
            tenantId: string;
            instanceId: string;
            environmentId: string;
            environmentKey: string;
            externalCustomerId: string;
            customerId: string;
            subscriptionId: string | null;
            planId: string | null;
            meterId: string | null;
            eventCode: string | null;
            source: string | null;
            group: {
                [key: string]: string | null;
            };
            eventTime: string;
            periodId: string;
            periodStart: string;
            periodEnd: string;
            invoiceId: string;
            billedPeriodStart: string;
            lineId: string | null;
            lineKind: string | null;
            priceFrom: string | null;
            rawQuantity: string;
            derivedQuantity: string;
            transformedQuantity: string;
            pricingQuantity: string;
            cumulativeQuantity: string;
            quotaOutcome: string;
            quotaConsumed: string;
            billableOverflow: string;
            chargeId: string | null;
            catalogVersion: number;
            currency: string;
            unitCost: string;
            totalCost: string;
            cumulativeCost: string;
            billingMode: string;
            walletDebitAmount: string;
            accruedAmount: string;
            creditAmount: string;
            revision: number;
            sign: number;
            replayed: boolean;
            processingVersion: number;
            factCount: number | null;
            /** @description False for a replay's per-event fact, which explains a correction and is never added up */
            published: boolean;
            walletTransactions: {
                id: string;
                /** @enum {string} */
                kind: "debit" | "refund";
                grantId: string;
                /** @description What it adds to the balance */
                amount: string;
                time: string;
            }[];
            /** @description Null where no event caused the fact, or the event is not stored */
            rawEvent: {
                partition: number;
                offset: number;
                id: string | null;
                type: string | null;
                source: string | null;
                time: string;
                arrivedAt: string;
                quantity: string | null;
                properties: {
                    [key: string]: unknown;
                } | null;
                status: string;
                reason: string | null;
            } | null;
            /** @description On a page's first fact with no event of a gauge's line: the levels that were set before the line began */
            carried?: {
                count: number;
                /** @description The events that set them, up to 100 */
                levels: {
                    id: string;
                    source: string;
                    time: string;
                    level: string;
                }[];
            };
        };
        Fact: {
            factId: string;
            kind: string;
            rawEventId: string | null;
            idempotencyKey: string;
            epoch: number;
            lane: number;
            sequence: number;
            offset: number | null;
            tenantId: string;
            instanceId: string;
            environmentId: string;
            environmentKey: string;
            externalCustomerId: string;
            customerId: string;
            subscriptionId: string | null;
            planId: string | null;
            meterId: string | null;
            eventCode: string | null;
            source: string | null;
            group: {
                [key: string]: string | null;
            };
            eventTime: string;
            periodId: string;
            periodStart: string;
            periodEnd: string;
            invoiceId: string;
            billedPeriodStart: string;
            lineId: string | null;
            lineKind: string | null;
            priceFrom: string | null;
            rawQuantity: string;
            derivedQuantity: string;
            transformedQuantity: string;
            pricingQuantity: string;
            cumulativeQuantity: string;
            quotaOutcome: string;
            quotaConsumed: string;
            billableOverflow: string;
            chargeId: string | null;
            catalogVersion: number;
            currency: string;
            unitCost: string;
            totalCost: string;
            cumulativeCost: string;
            billingMode: string;
            walletDebitAmount: string;
            accruedAmount: string;
            creditAmount: string;
            revision: number;
            sign: number;
            replayed: boolean;
            processingVersion: number;
            factCount: number | null;
        };
        FactInput: {
            factId: string;
            kind: string;
            rawEventId: string | null;
            idempotencyKey: string;
            epoch: number;
            lane: number;
            sequence: number;
            offset: number | null;
            tenantId: string;
            instanceId: string;
            environmentId: string;
            environmentKey: string;
            externalCustomerId: string;
            customerId: string;
            subscriptionId: string | null;
            planId: string | null;
            meterId: string | null;
            eventCode: string | null;
            source: string | null;
            group: {
                [key: string]: string | null;
            };
            eventTime: string;
            periodId: string;
            periodStart: string;
            periodEnd: string;
            invoiceId: string;
            billedPeriodStart: string;
            lineId: string | null;
            lineKind: string | null;
            priceFrom: string | null;
            rawQuantity: string;
            derivedQuantity: string;
            transformedQuantity: string;
            pricingQuantity: string;
            cumulativeQuantity: string;
            quotaOutcome: string;
            quotaConsumed: string;
            billableOverflow: string;
            chargeId: string | null;
            catalogVersion: number;
            currency: string;
            unitCost: string;
            totalCost: string;
            cumulativeCost: string;
            billingMode: string;
            walletDebitAmount: string;
            accruedAmount: string;
            creditAmount: string;
            revision: number;
            sign: number;
            replayed: boolean;
            processingVersion: number;
            factCount: number | null;
        };
        Forecast: {
            /** @constant */
            method: "linear";
            /** @description The method, for people */
            description: string;
            /** Format: date-time */
            asOf: string;
            /** Format: date-time */
            periodStart: string;
            /** Format: date-time */
            periodEnd: string;
            currency: string;
            quantitySoFar: string | null;
            /** @description At the cycle's end. Null without `meter` */
            quantity: string | null;
            /** Format: decimal */
            costSoFar: string;
            /**
             * Format: decimal
             * @description At the cycle's end, before fees, bounds, discounts and credit
             */
            cost: string;
            readonly meters: {
                meter: string;
                /** Format: decimal */
                quantitySoFar: string;
                /** Format: decimal */
                quantity: string;
                /** Format: decimal */
                costSoFar: string;
                /** Format: decimal */
                cost: string;
            }[];
        };
        ForecastInput: {
            /** @constant */
            method: "linear";
            /** @description The method, for people */
            description: string;
            /** Format: date-time */
            asOf: string;
            /** Format: date-time */
            periodStart: string;
            /** Format: date-time */
            periodEnd: string;
            currency: string;
            quantitySoFar: string | null;
            /** @description At the cycle's end. Null without `meter` */
            quantity: string | null;
            /** Format: decimal */
            costSoFar: string;
            /**
             * Format: decimal
             * @description At the cycle's end, before fees, bounds, discounts and credit
             */
            cost: string;
            readonly meters: {
                meter: string;
                /** Format: decimal */
                quantitySoFar: string;
                /** Format: decimal */
                quantity: string;
                /** Format: decimal */
                costSoFar: string;
                /** Format: decimal */
                cost: string;
            }[];
        };
        Grant: {
            id: string;
            /** @enum {string} */
            status: "scheduled" | "active" | "expired" | "revoked";
            currency: string;
            /** Format: decimal */
            amount: string;
            /** Format: decimal */
            remaining: string;
            /** @description What its revocation has taken back */
            revoked: string | null;
            revokedAt: string | null;
            paid: string | null;
            start: string | null;
            expires: string | null;
            priority: number;
            charges: string[] | null;
            where: {
                [key: string]: unknown;
            } | null;
            /** Format: date-time */
            createdAt: string;
        };
        GrantInput: {
            id: string;
            /** @enum {string} */
            status: "scheduled" | "active" | "expired" | "revoked";
            currency: string;
            /** Format: decimal */
            amount: string;
            /** Format: decimal */
            remaining: string;
            /** @description What its revocation has taken back */
            revoked: string | null;
            revokedAt: string | null;
            paid: string | null;
            start: string | null;
            expires: string | null;
            priority: number;
            charges: string[] | null;
            where: {
                [key: string]: unknown;
            } | null;
            /** Format: date-time */
            createdAt: string;
        };
        Invoice: {
            id: string;
            /** @enum {string} */
            kind: "cycle" | "advance" | "threshold" | "oneOff" | "creditNote";
            customer: string;
            plan: string | null;
            subscriptionId: string | null;
            catalogVersion: number;
            currency: string;
            /** @enum {string} */
            status: "draft" | "final";
            /** @description Gapless, and given when the invoice becomes final */
            number: number | null;
            finalizedAt: string | null;
            creditNote: boolean;
            /** @description On a credit note: the invoice that it is against */
            corrects?: {
                invoiceId: string;
                /** Format: date-time */
                periodStart: string;
                /** Format: date-time */
                periodEnd: string;
            };
            /** Format: date-time */
            periodStart: string;
            /** Format: date-time */
            periodEnd: string;
            readonly lines: {
                id: string;
                /** @enum {string} */
                kind: "usage" | "fee" | "minimum" | "discount" | "credit" | "oneOff" | "trueUp" | "commitment" | "threshold" | "creditNote" | "adjustment";
                charge: string | null;
                meter: string | null;
                group: {
                    [key: string]: string | null;
                };
                description: string;
                /** Format: decimal */
                quantity: string;
                /** Format: decimal */
                covered: string;
                /** Format: decimal */
                billable: string;
                /**
                 * Format: decimal
                 * @description The average over the billable units
                 */
                unitCost: string;
                /** Format: decimal */
                exactAmount: string;
                /**
                 * Format: decimal
                 * @description `exactAmount`, rounded half away from zero to the currency's minor unit
                 */
                amount: string;
                /** Format: date-time */
                priceFrom?: string;
                /**
                 * Format: date-time
                 * @description Where a change of terms bounds the line
                 */
                from?: string;
                /** Format: date-time */
                to?: string;
                corrects?: {
                    invoiceId: string;
                    /** Format: date-time */
                    periodStart: string;
                    /** Format: date-time */
                    periodEnd: string;
                };
                /** @description In an account tree: the customer whose line it is */
                customer?: string;
                /** @description The earlier invoice whose amount it takes off */
                deducts?: string;
                /** @description The commitment that it buys, draws on or trues up */
                commitment?: string;
                /** @description Of its charge */
                displayName?: string;
                /** @description Its price's place in the invoice's `prices` */
                priceIndex?: number;
            }[];
            /**
             * Format: decimal
             * @description The sum of the rounded lines, before tax
             */
            total: string;
            readonly taxes: {
                code: string;
                /** Format: decimal */
                percent: string;
                /** Format: decimal */
                base: string;
                /** Format: decimal */
                amount: string;
            }[];
            /** Format: decimal */
            totalWithTax: string;
            /** @description The parts of `total` that are taxed alike */
            readonly taxGroups: {
                /** @enum {string} */
                treatment: "standard" | "exempt" | "reverseCharge";
                readonly rates: {
                    code: string;
                    name: string;
                    /** Format: decimal */
                    percent: string;
                }[];
                exemptionReason?: string;
                /** Format: decimal */
                base: string;
                /** @description The first group has the lines that no other lists */
                readonly lineIds?: string[];
            }[];
            /** @description Null on a draft */
            issuedAt: string | null;
            /** @description Null on a draft, a credit note, and an invoice that version 0.1 issued */
            dueAt: string | null;
            /** @description Of the dates on its documents */
            timezone: string | null;
            seller: {
                name: string;
                taxId?: string;
                address?: components["schemas"]["Address"];
                note?: string;
                /** @description The catalog version that has the logo */
                logoVersion?: number;
            } | null;
            buyer: {
                name: string;
                taxId?: string;
                address?: components["schemas"]["Address"];
                purchaseOrder?: string;
                /** @description In an account tree: the names of the customers that have lines */
                readonly accounts?: {
                    customer: string;
                    name: string;
                }[];
            };
            /** @description The plan's `displayName` */
            planName?: string;
            /** @description Those of its lines, as the price list states them */
            readonly prices: components["schemas"]["StatedPrice"][];
            /**
             * @description The one field of a final invoice that changes
             * @enum {string}
             */
            paymentStatus: "unpaid" | "partlyPaid" | "paid" | "failed" | "void";
            /** @description The period's events that no charge priced */
            unratedEvents: number;
            /** @description Until the close: why the draft will not be finalized by itself */
            held?: string | null;
        };
        InvoiceInput: {
            id: string;
            /** @enum {string} */
            kind: "cycle" | "advance" | "threshold" | "oneOff" | "creditNote";
            customer: string;
            plan: string | null;
            subscriptionId: string | null;
            catalogVersion: number;
            currency: string;
            /** @enum {string} */
            status: "draft" | "final";
            /** @description Gapless, and given when the invoice becomes final */
            number: number | null;
            finalizedAt: string | null;
            creditNote: boolean;
            /** @description On a credit note: the invoice that it is against */
            corrects?: {
                invoiceId: string;
                /** Format: date-time */
                periodStart: string;
                /** Format: date-time */
                periodEnd: string;
            };
            /** Format: date-time */
            periodStart: string;
            /** Format: date-time */
            periodEnd: string;
            readonly lines: {
                id: string;
                /** @enum {string} */
                kind: "usage" | "fee" | "minimum" | "discount" | "credit" | "oneOff" | "trueUp" | "commitment" | "threshold" | "creditNote" | "adjustment";
                charge: string | null;
                meter: string | null;
                group: {
                    [key: string]: string | null;
                };
                description: string;
                /** Format: decimal */
                quantity: string;
                /** Format: decimal */
                covered: string;
                /** Format: decimal */
                billable: string;
                /**
                 * Format: decimal
                 * @description The average over the billable units
                 */
                unitCost: string;
                /** Format: decimal */
                exactAmount: string;
                /**
                 * Format: decimal
                 * @description `exactAmount`, rounded half away from zero to the currency's minor unit
                 */
                amount: string;
                /** Format: date-time */
                priceFrom?: string;
                /**
                 * Format: date-time
                 * @description Where a change of terms bounds the line
                 */
                from?: string;
                /** Format: date-time */
                to?: string;
                corrects?: {
                    invoiceId: string;
                    /** Format: date-time */
                    periodStart: string;
                    /** Format: date-time */
                    periodEnd: string;
                };
                /** @description In an account tree: the customer whose line it is */
                customer?: string;
                /** @description The earlier invoice whose amount it takes off */
                deducts?: string;
                /** @description The commitment that it buys, draws on or trues up */
                commitment?: string;
                /** @description Of its charge */
                displayName?: string;
                /** @description Its price's place in the invoice's `prices` */
                priceIndex?: number;
            }[];
            /**
             * Format: decimal
             * @description The sum of the rounded lines, before tax
             */
            total: string;
            readonly taxes: {
                code: string;
                /** Format: decimal */
                percent: string;
                /** Format: decimal */
                base: string;
                /** Format: decimal */
                amount: string;
            }[];
            /** Format: decimal */
            totalWithTax: string;
            /** @description The parts of `total` that are taxed alike */
            readonly taxGroups: {
                /** @enum {string} */
                treatment: "standard" | "exempt" | "reverseCharge";
                readonly rates: {
                    code: string;
                    name: string;
                    /** Format: decimal */
                    percent: string;
                }[];
                exemptionReason?: string;
                /** Format: decimal */
                base: string;
                /** @description The first group has the lines that no other lists */
                readonly lineIds?: string[];
            }[];
            /** @description Null on a draft */
            issuedAt: string | null;
            /** @description Null on a draft, a credit note, and an invoice that version 0.1 issued */
            dueAt: string | null;
            /** @description Of the dates on its documents */
            timezone: string | null;
            seller: {
                name: string;
                taxId?: string;
                address?: components["schemas"]["AddressInput"];
                note?: string;
                /** @description The catalog version that has the logo */
                logoVersion?: number;
            } | null;
            buyer: {
                name: string;
                taxId?: string;
                address?: components["schemas"]["AddressInput"];
                purchaseOrder?: string;
                /** @description In an account tree: the names of the customers that have lines */
                readonly accounts?: {
                    customer: string;
                    name: string;
                }[];
            };
            /** @description The plan's `displayName` */
            planName?: string;
            /** @description Those of its lines, as the price list states them */
            readonly prices: components["schemas"]["StatedPriceInput"][];
            /**
             * @description The one field of a final invoice that changes
             * @enum {string}
             */
            paymentStatus: "unpaid" | "partlyPaid" | "paid" | "failed" | "void";
            /** @description The period's events that no charge priced */
            unratedEvents: number;
            /** @description Until the close: why the draft will not be finalized by itself */
            held?: string | null;
        };
        JournalEntry: {
            /**
             * Format: date
             * @description In UTC
             */
            date: string;
            /** @enum {string} */
            account: "cash" | "receivable" | "unbilled" | "deferred" | "taxPayable" | "revenue" | "expiredCredit" | "writtenOff";
            currency: string;
            /** Format: decimal */
            debit: string;
            /** Format: decimal */
            credit: string;
            customer: string;
            /** @description Its id, which a draft has too. Null for a grant, or what a tree's member earns */
            invoice: string | null;
            /** @enum {string} */
            cause: "correction" | "grant" | "earned" | "expiry" | "revocation" | "invoice" | "payment" | "void";
        };
        JournalEntryInput: {
            /**
             * Format: date
             * @description In UTC
             */
            date: string;
            /** @enum {string} */
            account: "cash" | "receivable" | "unbilled" | "deferred" | "taxPayable" | "revenue" | "expiredCredit" | "writtenOff";
            currency: string;
            /** Format: decimal */
            debit: string;
            /** Format: decimal */
            credit: string;
            customer: string;
            /** @description Its id, which a draft has too. Null for a grant, or what a tree's member earns */
            invoice: string | null;
            /** @enum {string} */
            cause: "correction" | "grant" | "earned" | "expiry" | "revocation" | "invoice" | "payment" | "void";
        };
        Margin: {
            group: {
                [key: string]: string | null;
            };
            currency: string;
            /**
             * Format: decimal
             * @description Usage as it is billed, after discounts and before credit
             */
            revenue: string;
            /** Format: decimal */
            cost: string;
            /** Format: decimal */
            margin: string;
        };
        MarginInput: {
            group: {
                [key: string]: string | null;
            };
            currency: string;
            /**
             * Format: decimal
             * @description Usage as it is billed, after discounts and before credit
             */
            revenue: string;
            /** Format: decimal */
            cost: string;
            /** Format: decimal */
            margin: string;
        };
        OneOff: {
            id: string;
            customer: string;
            /** Format: decimal */
            amount: string;
            currency: string;
            description: string;
            /** Format: date-time */
            time: string;
            /** @description Null where it is on the next invoice of the customer's payer */
            invoiceId: string | null;
            /** Format: date-time */
            createdAt: string;
        };
        OneOffInput: {
            id: string;
            customer: string;
            /** Format: decimal */
            amount: string;
            currency: string;
            description: string;
            /** Format: date-time */
            time: string;
            /** @description Null where it is on the next invoice of the customer's payer */
            invoiceId: string | null;
            /** Format: date-time */
            createdAt: string;
        };
        Overview: {
            /** @description UTC days of event time */
            days: string[];
            /** @description The lines of the invoices, drafts included, on the days that they are for */
            revenue: {
                currency: string;
                /**
                 * Format: decimal
                 * @description Before credit
                 */
                total: string;
                /** Format: decimal */
                credit: string;
                /**
                 * Format: decimal
                 * @description The total less the credit
                 */
                invoiced: string;
                meters: {
                    /** @description Null for fees and the like */
                    meter: string | null;
                    /** Format: decimal */
                    total: string;
                    /** @description One for each of `days` */
                    daily: string[];
                }[];
            }[];
            /** @description The change in each meter's quantity */
            usage: {
                meter: string;
                /** Format: decimal */
                total: string;
                /** @description One for each of `days` */
                daily: string[];
            }[];
            /** @description Those whose fees, terms and rounding are not up to date here. Each request reckons more */
            staleInvoices: number;
            events: {
                read: number;
                daily: number[];
            };
            /** @description The events that are not rated, by their latest verdict */
            reasons: {
                /** @enum {string} */
                status: "unrated" | "duplicate" | "rejected";
                reason: string;
                count: number;
            }[];
            lag: number;
            lanes: {
                lane: number;
                records: number;
                facts: number;
                stopped: string | null;
            }[];
        };
        OverviewInput: {
            /** @description UTC days of event time */
            days: string[];
            /** @description The lines of the invoices, drafts included, on the days that they are for */
            revenue: {
                currency: string;
                /**
                 * Format: decimal
                 * @description Before credit
                 */
                total: string;
                /** Format: decimal */
                credit: string;
                /**
                 * Format: decimal
                 * @description The total less the credit
                 */
                invoiced: string;
                meters: {
                    /** @description Null for fees and the like */
                    meter: string | null;
                    /** Format: decimal */
                    total: string;
                    /** @description One for each of `days` */
                    daily: string[];
                }[];
            }[];
            /** @description The change in each meter's quantity */
            usage: {
                meter: string;
                /** Format: decimal */
                total: string;
                /** @description One for each of `days` */
                daily: string[];
            }[];
            /** @description Those whose fees, terms and rounding are not up to date here. Each request reckons more */
            staleInvoices: number;
            events: {
                read: number;
                daily: number[];
            };
            /** @description The events that are not rated, by their latest verdict */
            reasons: {
                /** @enum {string} */
                status: "unrated" | "duplicate" | "rejected";
                reason: string;
                count: number;
            }[];
            lag: number;
            lanes: {
                lane: number;
                records: number;
                facts: number;
                stopped: string | null;
            }[];
        };
        Payment: {
            id: string;
            invoiceId: string;
            /** @enum {string} */
            kind: "payment" | "credit" | "void" | "failure";
            /**
             * Format: decimal
             * @description What it takes off the amount due
             */
            amount: string;
            currency: string;
            /** Format: date-time */
            time: string;
            /** @description Of a credit: the invoice that it came from or went to */
            otherInvoiceId: string | null;
        };
        PaymentInput: {
            id: string;
            invoiceId: string;
            /** @enum {string} */
            kind: "payment" | "credit" | "void" | "failure";
            /**
             * Format: decimal
             * @description What it takes off the amount due
             */
            amount: string;
            currency: string;
            /** Format: date-time */
            time: string;
            /** @description Of a credit: the invoice that it came from or went to */
            otherInvoiceId: string | null;
        };
        PeriodUsage: {
            /** Format: date-time */
            periodStart: string;
            /** Format: date-time */
            periodEnd: string;
            plan: string | null;
            subscriptionId: string | null;
            currency: string;
            readonly charges: {
                charge: string;
                meter: string;
                group: {
                    [key: string]: string | null;
                };
                /**
                 * Format: date-time
                 * @description With `to`, where a change of terms bounds the entry
                 */
                from?: string;
                /** Format: date-time */
                to?: string;
                /** Format: decimal */
                quantity: string;
                allowance: string | null;
                /**
                 * Format: decimal
                 * @description What earlier parts of the cycle have taken of the allowance
                 */
                allowanceTaken?: string;
                unlimited: boolean;
                /** Format: decimal */
                covered: string;
                /** Format: decimal */
                billable: string;
                /** Format: decimal */
                cost: string;
            }[];
            /**
             * Format: decimal
             * @description Of the charges, unrounded, before fees, bounds, discounts and credit
             */
            cost: string;
        };
        PeriodUsageInput: {
            /** Format: date-time */
            periodStart: string;
            /** Format: date-time */
            periodEnd: string;
            plan: string | null;
            subscriptionId: string | null;
            currency: string;
            readonly charges: {
                charge: string;
                meter: string;
                group: {
                    [key: string]: string | null;
                };
                /**
                 * Format: date-time
                 * @description With `to`, where a change of terms bounds the entry
                 */
                from?: string;
                /** Format: date-time */
                to?: string;
                /** Format: decimal */
                quantity: string;
                allowance: string | null;
                /**
                 * Format: decimal
                 * @description What earlier parts of the cycle have taken of the allowance
                 */
                allowanceTaken?: string;
                unlimited: boolean;
                /** Format: decimal */
                covered: string;
                /** Format: decimal */
                billable: string;
                /** Format: decimal */
                cost: string;
            }[];
            /**
             * Format: decimal
             * @description Of the charges, unrounded, before fees, bounds, discounts and credit
             */
            cost: string;
        };
        Problem: {
            type: string;
            title: string;
            status: number;
            /** @description Stable: tell problems apart by this */
            code: string;
            /** @description For people */
            detail: string;
            problems?: {
                path: string;
                message: string;
                /** @description In a catalog's text */
                line?: number;
            }[];
        };
        ProblemInput: {
            type: string;
            title: string;
            status: number;
            /** @description Stable: tell problems apart by this */
            code: string;
            /** @description For people */
            detail: string;
            problems?: {
                path: string;
                message: string;
                /** @description In a catalog's text */
                line?: number;
            }[];
        };
        Reconciliation: {
            /** @description Nothing that was compared differs */
            balanced: boolean;
            /** @description Nothing that is on its way was left out */
            complete: boolean;
            lag: number;
            events: {
                read: number;
                rated: number;
                unrated: number;
                duplicate: number;
                rejected: number;
            };
            /**
             * Format: decimal
             * @description The sum of the rated events' own quantity
             */
            rawQuantity: string;
            factCount: number;
            replayedFactCount: number;
            highestRevision: number;
            /** Format: decimal */
            derivedQuantity: string;
            /** Format: decimal */
            billableQuantity: string;
            currency: string | null;
            /** @description Null where there are several currencies */
            totalCost: string | null;
            /** @description Null where there are several currencies */
            walletDebitAmount: string | null;
            /** @description Null where there are several currencies */
            accruedAmount: string | null;
            byCurrency: {
                [key: string]: {
                    /** Format: decimal */
                    totalCost: string;
                    /** Format: decimal */
                    walletDebitAmount: string;
                    /** Format: decimal */
                    accruedAmount: string;
                };
            };
            /** @description factCount less events.read, and the sum of deltaExplanation */
            eventFactDelta: number;
            deltaExplanation: {
                notRated: number;
                ratedByReplay: number;
                unratedByReplay: number;
                furtherLines: number;
                withoutEvent: number;
            };
            checked: {
                periods: number;
                invoices: number;
            };
            leftOut: {
                lanes: {
                    lane: number;
                    fromOffset: number;
                    unstoredFacts: number;
                }[];
                /** @description Periods that could not be compared with their raw events this time */
                periodCount: number;
                periods: {
                    customer: string;
                    periodId: string;
                    periodStart: string;
                }[];
                /** @description Periods whose events and facts are in the archive, and in no figure */
                archivedPeriodCount: number;
                /** @description Before this time, some events and facts are in the archive */
                archivedUntil: string | null;
            };
            /** @description Records that Kafka lost, and that an operator went on without. They are in no count */
            gaps: {
                lane: number;
                fromOffset: number;
                toOffset: number | null;
                rated: boolean;
            }[];
            discrepancyCount: number;
            /** @description The first 1,000 */
            discrepancies: {
                /** @enum {string} */
                code: "quantityMismatch" | "costMismatch" | "totalMismatch" | "creditMismatch" | "cycleMismatch" | "eventCountMismatch" | "tallyMismatch" | "eventNotBilled" | "billedTwice" | "counterMismatch" | "counterMissing" | "rawEventMissing" | "factMissing" | "factAltered" | "sequenceGap" | "sumsMismatch" | "dailyTotalMismatch" | "walletMismatch" | "drawsMismatch" | "grantMismatch" | "grantMissing" | "entryMismatch" | "potMismatch" | "settledMismatch" | "sectionMismatch" | "invoiceMismatch";
                message: string;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                customer: string | null;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                periodId: string | null;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                periodStart: string | null;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                lineId: string | null;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                charge: string | null;
                expected: string;
                actual: string;
                /** @description The body for POST /replay; null where no replay can mend it */
                replay: {
                    customer: string;
                    from: string;
                    to: string;
                    catalogVersion?: number;
                    reason: string;
                } | null;
                remedy: string;
            }[];
            repeats: {
                count: number;
                latest: {
                    customer: string;
                    source: string;
                    type: string;
                    id: string;
                    records: number;
                    /** @description How many of the records are billed */
                    rated: number;
                    lastTime: string;
                }[];
            };
        };
        ReconciliationInput: {
            /** @description Nothing that was compared differs */
            balanced: boolean;
            /** @description Nothing that is on its way was left out */
            complete: boolean;
            lag: number;
            events: {
                read: number;
                rated: number;
                unrated: number;
                duplicate: number;
                rejected: number;
            };
            /**
             * Format: decimal
             * @description The sum of the rated events' own quantity
             */
            rawQuantity: string;
            factCount: number;
            replayedFactCount: number;
            highestRevision: number;
            /** Format: decimal */
            derivedQuantity: string;
            /** Format: decimal */
            billableQuantity: string;
            currency: string | null;
            /** @description Null where there are several currencies */
            totalCost: string | null;
            /** @description Null where there are several currencies */
            walletDebitAmount: string | null;
            /** @description Null where there are several currencies */
            accruedAmount: string | null;
            byCurrency: {
                [key: string]: {
                    /** Format: decimal */
                    totalCost: string;
                    /** Format: decimal */
                    walletDebitAmount: string;
                    /** Format: decimal */
                    accruedAmount: string;
                };
            };
            /** @description factCount less events.read, and the sum of deltaExplanation */
            eventFactDelta: number;
            deltaExplanation: {
                notRated: number;
                ratedByReplay: number;
                unratedByReplay: number;
                furtherLines: number;
                withoutEvent: number;
            };
            checked: {
                periods: number;
                invoices: number;
            };
            leftOut: {
                lanes: {
                    lane: number;
                    fromOffset: number;
                    unstoredFacts: number;
                }[];
                /** @description Periods that could not be compared with their raw events this time */
                periodCount: number;
                periods: {
                    customer: string;
                    periodId: string;
                    periodStart: string;
                }[];
                /** @description Periods whose events and facts are in the archive, and in no figure */
                archivedPeriodCount: number;
                /** @description Before this time, some events and facts are in the archive */
                archivedUntil: string | null;
            };
            /** @description Records that Kafka lost, and that an operator went on without. They are in no count */
            gaps: {
                lane: number;
                fromOffset: number;
                toOffset: number | null;
                rated: boolean;
            }[];
            discrepancyCount: number;
            /** @description The first 1,000 */
            discrepancies: {
                /** @enum {string} */
                code: "quantityMismatch" | "costMismatch" | "totalMismatch" | "creditMismatch" | "cycleMismatch" | "eventCountMismatch" | "tallyMismatch" | "eventNotBilled" | "billedTwice" | "counterMismatch" | "counterMissing" | "rawEventMissing" | "factMissing" | "factAltered" | "sequenceGap" | "sumsMismatch" | "dailyTotalMismatch" | "walletMismatch" | "drawsMismatch" | "grantMismatch" | "grantMissing" | "entryMismatch" | "potMismatch" | "settledMismatch" | "sectionMismatch" | "invoiceMismatch";
                message: string;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                customer: string | null;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                periodId: string | null;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                periodStart: string | null;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                lineId: string | null;
                /** @description Null where the discrepancy has none, or it was lost with the row */
                charge: string | null;
                expected: string;
                actual: string;
                /** @description The body for POST /replay; null where no replay can mend it */
                replay: {
                    customer: string;
                    from: string;
                    to: string;
                    catalogVersion?: number;
                    reason: string;
                } | null;
                remedy: string;
            }[];
            repeats: {
                count: number;
                latest: {
                    customer: string;
                    source: string;
                    type: string;
                    id: string;
                    records: number;
                    /** @description How many of the records are billed */
                    rated: number;
                    lastTime: string;
                }[];
            };
        };
        ReservationOutcome: {
            id: string;
            /** @enum {string} */
            outcome: "allowed" | "denied";
            reason: string | null;
            /** Format: decimal */
            estimatedCost?: string;
            /** Format: date-time */
            expiresAt?: string;
            message?: string;
            meter?: string | null;
            /** Format: decimal */
            remaining?: string;
            resetsAt?: string | null;
            /** @description The name of the budget that is exhausted */
            budget?: string | null;
        };
        ReservationOutcomeInput: {
            id: string;
            /** @enum {string} */
            outcome: "allowed" | "denied";
            reason: string | null;
            /** Format: decimal */
            estimatedCost?: string;
            /** Format: date-time */
            expiresAt?: string;
            message?: string;
            meter?: string | null;
            /** Format: decimal */
            remaining?: string;
            resetsAt?: string | null;
            /** @description The name of the budget that is exhausted */
            budget?: string | null;
        };
        Revenue: {
            months: {
                month: string;
                closed: boolean;
                /** @description Null, with no figures, until it is worked out */
                asOf: string | null;
                currencies: {
                    currency: string;
                    /**
                     * Format: decimal
                     * @description The journal's account `revenue`
                     */
                    revenue: string;
                    /** @description They add up to `revenue` */
                    parts: {
                        plan: string | null;
                        /** @enum {string} */
                        kind: "usage" | "flat" | "fee" | "minimum" | "discount" | "credit" | "boughtCredit" | "oneOff" | "trueUp" | "adjustment" | "creditNote";
                        /** @description Of usage and of a flat price */
                        charge: string | null;
                        meter: string | null;
                        /** Format: decimal */
                        amount: string;
                    }[];
                    /** @description The journal's account `deferred` */
                    deferred: {
                        /** Format: decimal */
                        opening: string;
                        /** Format: decimal */
                        added: string;
                        /** Format: decimal */
                        released: string;
                        /** Format: decimal */
                        closing: string;
                    };
                }[];
            }[];
            /** @description Null once the figures are up to date. Until then, each request works out more */
            progress: {
                done: number;
                customers: number;
            } | null;
        };
        RevenueInput: {
            months: {
                month: string;
                closed: boolean;
                /** @description Null, with no figures, until it is worked out */
                asOf: string | null;
                currencies: {
                    currency: string;
                    /**
                     * Format: decimal
                     * @description The journal's account `revenue`
                     */
                    revenue: string;
                    /** @description They add up to `revenue` */
                    parts: {
                        plan: string | null;
                        /** @enum {string} */
                        kind: "usage" | "flat" | "fee" | "minimum" | "discount" | "credit" | "boughtCredit" | "oneOff" | "trueUp" | "adjustment" | "creditNote";
                        /** @description Of usage and of a flat price */
                        charge: string | null;
                        meter: string | null;
                        /** Format: decimal */
                        amount: string;
                    }[];
                    /** @description The journal's account `deferred` */
                    deferred: {
                        /** Format: decimal */
                        opening: string;
                        /** Format: decimal */
                        added: string;
                        /** Format: decimal */
                        released: string;
                        /** Format: decimal */
                        closing: string;
                    };
                }[];
            }[];
            /** @description Null once the figures are up to date. Until then, each request works out more */
            progress: {
                done: number;
                customers: number;
            } | null;
        };
        ShadowBill: {
            id: string;
            name: string;
            /** Format: date-time */
            createdAt: string;
            /** @enum {string} */
            status: "running" | "done" | "failed";
            progress: {
                done: number;
                customers: number;
            };
            error: string | null;
            /** @description Null until it is done */
            summary: {
                agrees: boolean;
                /** Format: decimal */
                tolerance: string;
                counts: {
                    [key: string]: number;
                };
                totals: {
                    currency: string | null;
                    /** Format: decimal */
                    ours: string;
                    /** Format: decimal */
                    theirs: string;
                    /**
                     * Format: decimal
                     * @description Ours less theirs
                     */
                    difference: string;
                }[];
            } | null;
        };
        ShadowBillInput: {
            id: string;
            name: string;
            /** Format: date-time */
            createdAt: string;
            /** @enum {string} */
            status: "running" | "done" | "failed";
            progress: {
                done: number;
                customers: number;
            };
            error: string | null;
            /** @description Null until it is done */
            summary: {
                agrees: boolean;
                /** Format: decimal */
                tolerance: string;
                counts: {
                    [key: string]: number;
                };
                totals: {
                    currency: string | null;
                    /** Format: decimal */
                    ours: string;
                    /** Format: decimal */
                    theirs: string;
                    /**
                     * Format: decimal
                     * @description Ours less theirs
                     */
                    difference: string;
                }[];
            } | null;
        };
        StatedPrice: {
            /** @constant */
            model: "flat";
            /** Format: decimal */
            amount: string;
        } | {
            /** @constant */
            model: "unit";
            /** Format: decimal */
            unitAmount: string;
            /** Format: decimal */
            per?: string;
        } | {
            /** @constant */
            model: "graduated";
            readonly tiers: {
                upTo: string | null;
                /** Format: decimal */
                unitAmount?: string;
                /** Format: decimal */
                flatAmount?: string;
            }[];
            /** Format: decimal */
            per?: string;
        } | {
            /** @constant */
            model: "volume";
            readonly tiers: {
                upTo: string | null;
                /** Format: decimal */
                unitAmount?: string;
                /** Format: decimal */
                flatAmount?: string;
            }[];
            /** Format: decimal */
            per?: string;
        } | {
            /** @constant */
            model: "package";
            /** Format: decimal */
            size: string;
            /** Format: decimal */
            amount: string;
            /** Format: decimal */
            freeUnits?: string;
        } | {
            /** @constant */
            model: "percentage";
            /** Format: decimal */
            rate: string;
            /** Format: decimal */
            perEvent?: string;
            /** Format: decimal */
            eventMinimum?: string;
            /** Format: decimal */
            eventMaximum?: string;
        };
        StatedPriceInput: {
            /** @constant */
            model: "flat";
            /** Format: decimal */
            amount: string;
        } | {
            /** @constant */
            model: "unit";
            /** Format: decimal */
            unitAmount: string;
            /** Format: decimal */
            per?: string;
        } | {
            /** @constant */
            model: "graduated";
            readonly tiers: {
                upTo: string | null;
                /** Format: decimal */
                unitAmount?: string;
                /** Format: decimal */
                flatAmount?: string;
            }[];
            /** Format: decimal */
            per?: string;
        } | {
            /** @constant */
            model: "volume";
            readonly tiers: {
                upTo: string | null;
                /** Format: decimal */
                unitAmount?: string;
                /** Format: decimal */
                flatAmount?: string;
            }[];
            /** Format: decimal */
            per?: string;
        } | {
            /** @constant */
            model: "package";
            /** Format: decimal */
            size: string;
            /** Format: decimal */
            amount: string;
            /** Format: decimal */
            freeUnits?: string;
        } | {
            /** @constant */
            model: "percentage";
            /** Format: decimal */
            rate: string;
            /** Format: decimal */
            perEvent?: string;
            /** Format: decimal */
            eventMinimum?: string;
            /** Format: decimal */
            eventMaximum?: string;
        };
        StoredEvent: {
            partition: number;
            offset: number;
            id: string | null;
            customer: string | null;
            type: string | null;
            source: string | null;
            /** Format: date-time */
            time: string;
            /** Format: date-time */
            arrivedAt: string;
            quantity: string | null;
            properties: {
                [key: string]: unknown;
            } | null;
            leases: {
                [key: string]: string;
            } | null;
            /** @description The first 64 KB of a record that is no event */
            payloadBase64: string | null;
            /** @enum {string} */
            status: "rated" | "unrated" | "duplicate" | "rejected" | "pending";
            /** @description A stable code, unless the event is rated or pending */
            reason: string | null;
            message: string | null;
            /** @description Of the replay that gave the verdict; 0 for live rating */
            revision: number;
        };
        StoredEventInput: {
            partition: number;
            offset: number;
            id: string | null;
            customer: string | null;
            type: string | null;
            source: string | null;
            /** Format: date-time */
            time: string;
            /** Format: date-time */
            arrivedAt: string;
            quantity: string | null;
            properties: {
                [key: string]: unknown;
            } | null;
            leases: {
                [key: string]: string;
            } | null;
            /** @description The first 64 KB of a record that is no event */
            payloadBase64: string | null;
            /** @enum {string} */
            status: "rated" | "unrated" | "duplicate" | "rejected" | "pending";
            /** @description A stable code, unless the event is rated or pending */
            reason: string | null;
            message: string | null;
            /** @description Of the replay that gave the verdict; 0 for live rating */
            revision: number;
        };
        StripePush: {
            /** @description The invoice's, except on a top-up */
            id: string;
            /** @enum {string} */
            kind: "invoice" | "creditNote" | "topUp";
            customer: string;
            stripeCustomerId: string;
            /** @enum {string} */
            status: "pending" | "refused" | "open" | "done" | "skipped" | "declined";
            stripeId: string | null;
            /** @description Why the last attempt failed */
            error: string | null;
            /** Format: date-time */
            createdAt: string;
        };
        StripePushInput: {
            /** @description The invoice's, except on a top-up */
            id: string;
            /** @enum {string} */
            kind: "invoice" | "creditNote" | "topUp";
            customer: string;
            stripeCustomerId: string;
            /** @enum {string} */
            status: "pending" | "refused" | "open" | "done" | "skipped" | "declined";
            stripeId: string | null;
            /** @description Why the last attempt failed */
            error: string | null;
            /** Format: date-time */
            createdAt: string;
        };
        TopUpRule: {
            /** Format: decimal */
            below: string;
            /** Format: decimal */
            amount: string;
            currency: string;
            /** @description It has fired, and no new credit has lifted the balance since */
            due: boolean;
        };
        TopUpRuleInput: {
            /** Format: decimal */
            below: string;
            /** Format: decimal */
            amount: string;
            currency: string;
            /** @description It has fired, and no new credit has lifted the balance since */
            due: boolean;
        };
        UsageSeries: {
            /** Format: date-time */
            from: string;
            /** Format: date-time */
            to: string;
            timezone: string;
            /** @description By time, meter and group. A bucket with no usage has no row */
            readonly series: {
                /** Format: date-time */
                start: string;
                /** Format: date-time */
                end: string;
                /** @description With `members=each` */
                customer?: string;
                meter: string;
                group: {
                    [key: string]: string | null;
                };
                /** Format: decimal */
                quantity: string;
                /** @description Unrounded. Null for a meter that is not additive, with `groupBy` or `where` */
                cost: string | null;
                currency: string;
            }[];
            /** @description The cursor of the next page; null on the last */
            next: string | null;
            /** @description Of the current cycle. Null where there is none, and with `where` */
            forecast: components["schemas"]["Forecast"] | null;
        };
        UsageSeriesInput: {
            /** Format: date-time */
            from: string;
            /** Format: date-time */
            to: string;
            timezone: string;
            /** @description By time, meter and group. A bucket with no usage has no row */
            readonly series: {
                /** Format: date-time */
                start: string;
                /** Format: date-time */
                end: string;
                /** @description With `members=each` */
                customer?: string;
                meter: string;
                group: {
                    [key: string]: string | null;
                };
                /** Format: decimal */
                quantity: string;
                /** @description Unrounded. Null for a meter that is not additive, with `groupBy` or `where` */
                cost: string | null;
                currency: string;
            }[];
            /** @description The cursor of the next page; null on the last */
            next: string | null;
            /** @description Of the current cycle. Null where there is none, and with `where` */
            forecast: components["schemas"]["ForecastInput"] | null;
        };
        Wallet: {
            /**
             * Format: decimal
             * @description What is left of the grants in `currency` that are valid now
             */
            balance: string;
            currency: string | null;
            readonly grants: components["schemas"]["Grant"][];
        };
        WalletInput: {
            /**
             * Format: decimal
             * @description What is left of the grants in `currency` that are valid now
             */
            balance: string;
            currency: string | null;
            readonly grants: components["schemas"]["GrantInput"][];
        };
        WalletTransaction: {
            id: string;
            /** @enum {string} */
            kind: "grant" | "debit" | "refund" | "expiry" | "revocation";
            /** Format: date-time */
            time: string;
            /**
             * Format: decimal
             * @description What it adds to the balance
             */
            amount: string;
            currency: string;
            grantId: string;
            /** @description On a debit or a refund */
            factId: string | null;
        };
        WalletTransactionInput: {
            id: string;
            /** @enum {string} */
            kind: "grant" | "debit" | "refund" | "expiry" | "revocation";
            /** Format: date-time */
            time: string;
            /**
             * Format: decimal
             * @description What it adds to the balance
             */
            amount: string;
            currency: string;
            grantId: string;
            /** @description On a debit or a refund */
            factId: string | null;
        };
        WebhookDelivery: {
            /** @description The request's `webhook-id` */
            id: string;
            /** @enum {string} */
            type: "invoice.finalized" | "alert.triggered" | "wallet.topUpDue" | "invoice.overdue" | "wallet.topUpFailed";
            url: string;
            /** @enum {string} */
            status: "pending" | "delivered" | "failed";
            attempts: number;
            /** Format: date-time */
            createdAt: string;
            lastAttemptAt: string | null;
            nextAttemptAt: string | null;
            lastError: string | null;
            /** @description The request's body */
            payload: unknown;
        };
        WebhookDeliveryInput: {
            /** @description The request's `webhook-id` */
            id: string;
            /** @enum {string} */
            type: "invoice.finalized" | "alert.triggered" | "wallet.topUpDue" | "invoice.overdue" | "wallet.topUpFailed";
            url: string;
            /** @enum {string} */
            status: "pending" | "delivered" | "failed";
            attempts: number;
            /** Format: date-time */
            createdAt: string;
            lastAttemptAt: string | null;
            nextAttemptAt: string | null;
            lastError: string | null;
            /** @description The request's body */
            payload: unknown;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
