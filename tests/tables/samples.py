"""Small files of each format, with invented figures."""

import io
import zipfile

import xlsxwriter

CSV = b"Description,Quantity,Unit price,Amount\nKerb,10,12.50,125.00\nGully,3,71.00,213.00\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(fill):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        fill(book.add_worksheet(), lambda code: book.add_format({"num_format": code}))
    return data.getvalue()


def ods(rows, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "number")
    )
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body = f'<office:spreadsheet><table:table table:name="A">{table}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{styles}"
            f"<office:body>{body}</office:body></office:document-content>",
        }
    )


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def cell(content, properties=""):
    return (
        f"<w:tc><w:tcPr>{properties}</w:tcPr><w:p>{content if '<' in content else run(content)}</w:p></w:tc>"
    )


def table(*rows):
    lines = (
        "".join(each if each.startswith(("<w:tc>", "<w:trPr>", "<w:sdt>")) else cell(each) for each in row)
        for row in rows
    )
    return "<w:tbl>" + "".join(f"<w:tr>{line}</w:tr>" for line in lines) + "</w:tbl>"


def word_xml(body):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'


def word(body):
    return zipped({"word/document.xml": word_xml(body)})


def invoice_line(name, quantity, price, amount, per=1, kind="Invoice"):
    counted = "b:InvoicedQuantity" if kind == "Invoice" else "b:CreditedQuantity"
    return (
        f'<a:{kind}Line><b:ID>1</b:ID><{counted} unitCode="MTR">{quantity}</{counted}>'
        f'<b:LineExtensionAmount currencyID="SEK">{amount}</b:LineExtensionAmount>'
        f"<a:Item><b:Name>{name}</b:Name></a:Item><a:Price><b:PriceAmount>{price}</b:PriceAmount>"
        f"<b:BaseQuantity>{per}</b:BaseQuantity></a:Price></a:{kind}Line>"
    )


def invoice(lines, total, extra="", kind="Invoice", number="A-17", day="2026-03-04"):
    space = "urn:oasis:names:specification:ubl:schema:xsd"
    return (
        f'<{kind} xmlns="{space}:{kind}-2" xmlns:a="{space}:CommonAggregateComponents-2" '
        f'xmlns:b="{space}:CommonBasicComponents-2"><b:ID>{number}</b:ID><b:IssueDate>{day}</b:IssueDate>'
        "<b:DocumentCurrencyCode>SEK</b:DocumentCurrencyCode><a:AccountingSupplierParty><a:Party><a:PartyName>"
        f"<b:Name>Norrkabel AB</b:Name></a:PartyName></a:Party></a:AccountingSupplierParty>{extra}"
        f"<a:LegalMonetaryTotal><b:LineExtensionAmount>{total}</b:LineExtensionAmount></a:LegalMonetaryTotal>"
        f"{lines}</{kind}>"
    )


def item(number, text="", tag="Item", **fields):
    outline = (
        f"<OutlineText><OutlTxt><TextOutlTxt><p><span>{text}</span></p></TextOutlTxt></OutlTxt></OutlineText>"
    )
    inner = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f'<{tag} RNoPart="{number}">{inner}<Description>{outline}</Description></{tag}>'


def items(*each):
    return f"<Itemlist>{''.join(each)}</Itemlist>"


def category(number, label, body, more=""):
    return (
        f'<BoQCtgy RNoPart="{number}"><LblTx><p>{label}</p></LblTx><BoQBody>{body}</BoQBody>{more}</BoQCtgy>'
    )


def bill(body, totals="", phase=86):
    return (
        f'<GAEB xmlns="http://www.gaeb.de/GAEB_DA_XML/DA{phase}/3.3"><Award><DP>{phase}</DP><AwardInfo><Cur>EUR</Cur>'
        f"</AwardInfo><BoQ><BoQInfo><Totals>{totals}</Totals></BoQInfo><BoQBody>{body}</BoQBody></BoQ></Award></GAEB>"
    )
