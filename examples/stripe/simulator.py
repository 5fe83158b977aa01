"""Runs localstripe on loopback: python simulator.py PORT

localstripe has invoices only for subscriptions. This adds those that stand alone, and pays each as it is finalized.
"""

import sys

from aiohttp import web
from localstripe import resources
from localstripe.errors import UserError
from localstripe.resources import Customer, Invoice, InvoiceItem, InvoiceLineItem


def create_invoice(cls, customer, currency, description=None, metadata=None, **settings):
    invoice = cls(customer=customer, description=description, metadata=metadata)
    invoice.currency = currency
    invoice.collection_method = settings.get("collection_method", invoice.collection_method)
    return invoice


def create_item(cls, discountable=None, **fields):
    item = cls(**fields)
    if item.invoice:
        Invoice._api_retrieve(item.invoice).lines._list.append(InvoiceLineItem(item))
    return item


def finalize(id, auto_advance="false"):
    invoice = Invoice._api_retrieve(id)
    if invoice.status != "draft":
        raise UserError(400, "This invoice is already finalized")
    invoice._finalize()
    charges = auto_advance == "true" and invoice.collection_method == "charge_automatically"
    if charges and Customer._api_retrieve(invoice.customer)._get_default_payment_method_or_source():
        Invoice._api_pay_invoice(id)
        if invoice.charge and invoice.charge.status == "failed":
            invoice._on_payment_failure_now()
    return invoice


Invoice._api_create = classmethod(create_invoice)
InvoiceItem._api_create = classmethod(create_item)
resources.extra_apis.append(("POST", "/v1/invoices/{id}/finalize", finalize))
# Everything stays in memory.
resources.Store.dump_to_disk = lambda self: None

# The server reads the routes as it is imported.
from localstripe.server import app  # noqa: E402

web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]))
