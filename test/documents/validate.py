"""Prints, as JSON, what the XML schemas and the EN 16931 Schematron find in each PDF or UBL file that is named."""

import json
import sys
from pathlib import Path

import facturx
from lxml import etree
from saxonche import PySaxonProcessor

RULES = Path(facturx.__file__).parent / "xsd_and_schematron"
SVRL = "{http://purl.oclc.org/dsdl/svrl}"

saxon = PySaxonProcessor(license=False)
compiler = saxon.new_xslt30_processor()
factur_x = compiler.compile_stylesheet(stylesheet_file=str(RULES / "facturx-en16931/FACTUR-X_EN16931.xslt"))
ubl = compiler.compile_stylesheet(stylesheet_file=str(RULES / "ubl-2.1/EN16931-UBL-validation.xslt"))


def faults(path: Path) -> list[str]:
    xml, schematron = path.read_bytes(), ubl
    if path.suffix == ".pdf":
        _, xml = facturx.get_xml_from_pdf(xml, check_xsd=False, check_schematron=False)
        schematron = factur_x
    if not xml:
        return ["no Factur-X"]
    try:
        facturx.xml_check_xsd(xml)
    except Exception as error:
        return [str(error)]
    report = etree.fromstring(schematron.transform_to_string(xdm_node=saxon.parse_xml(xml_text=xml.decode())).encode())
    found = report.iter(f"{SVRL}failed-assert", f"{SVRL}successful-report")
    return [" ".join("".join(each.itertext()).split()) for each in found]


print(json.dumps({Path(name).name: faults(Path(name)) for name in sys.argv[1:]}))
