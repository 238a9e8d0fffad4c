"""Small untidy tables, each with its right reading."""

CLEAN = "code,description,quantity,unit,unit_price,amount\n"
TWO = CLEAN + "1,Rock,10,m3,10,100\n2,Sand,4,m3,50,200\n"

# Each is read without a question, to these amounts.
READABLE = {
    "a priced line that equals the two above": (TWO + "3,Fill,1,ls,300,300", [100, 200, 300]),
    "a lump sum with a unit that equals the two above": (TWO + "3,Rig,,LS,,300", [100, 200, 300]),
    "a lump sum that the printed total counts": (TWO + "3,Rig,,,,300\n,Total,,,,600", [100, 200, 300]),
    "subtotals that are numbered like lines": (
        TWO + "3,Earthworks,,,,300\n4,Pipe,2,m,4,8\n5,Bend,3,m,4,12\n6,Pipes,,,,20",
        [100, 200, 8, 12],
    ),
    "a subtotal with a currency for its unit": (TWO + ",Earthworks,,NOK,,300\n3,Pipe,2,m,4,8", [100, 200, 8]),
    "a scale in both the header and the cells": ("Item,Amount (MNOK)\nTunnel,2 MNOK\nBridge,3", [2e6, 3e6]),
    "a scale in a footnote": ("Item,Amount\nRent,12\nPower,5\n\nAll amounts in thousands", [12e3, 5e3]),
    "a scale beside each amount": ("Item,Amount,Unit\nTunnel,1.5,MNOK\nSign,20,kNOK", [1.5e6, 2e4]),
    "a scale that looks like an amount": ("Description,NOK 1000\nRent,12\nPower,5", [12e3, 5e3]),
    "amounts that look like a scale": ("Rent,NOK 1000\nPower,NOK 500\nTotal,NOK 1500", [1000, 500]),
    "an amount in words in the title": ("Two million dollar school\nItem,Amount\nRent,12\nPower,5", [12, 5]),
    "departments named like income and spending": (
        "Item,Department,Amount\nCRM,Sales,100\nAds,Marketing,35\nLaptops,IT,420",
        [100, 35, 420],
    ),
    "headings named like income and spending": (
        "Item,Amount\nSales,\nCRM,100\nTravel,17\nMarketing,\nAds,35\nFairs,4\nTotal costs,156",
        [100, 17, 35, 4],
    ),
    "columns that are numbered below an empty row": (
        "No,Work,Qty,Rate,Amount\n\n1,2,3,4,5\n1,Rock,2,10,20\n2,Sand,3,25,75",
        [20, 75],
    ),
    "a numbered line with the word in passing": (
        TWO + "3,Gravel to a total depth of 30,,,,330",
        [100, 200, 330],
    ),
    "a bid's total on each of its rows": (
        "Description,Qty,Unit price,Ext amount,Bid total\nRock,2,10,20,95\nSand,3,25,75,95",
        [20, 75],
    ),
    "round figures that match twice by chance": (
        "code,description,amount\nA0,Pipe,1000\nA1,Fill,1000\nA2,Steel,2000\nA3,Rock,2000\nA4,Sand,250",
        [1000, 1000, 2000, 2000, 250],
    ),
    "subtotals without the word": (
        TWO + ",Earthworks,,,,300\n4,Pipe,2,m,4,8\n5,Bend,3,m,4,12\n,Pipes,,,,20\n,,,,,320",
        [100, 200, 8, 12],
    ),
    "a total with a summed quantity": (TWO + ",Total,14,,60,300", [100, 200]),
    "a bare total with a summed quantity": (TWO + ",,14,,,300", [100, 200]),
    "a total above its lines": ("Item,Amount\nTotal,650\nRent,100\nPower,250\nFees,300", [100, 250, 300]),
    "a line named like a total": (
        "Item,Cost\nRock,100\nTotal cleaning service,700\nSand,250\nTotal,1050",
        [100, 700, 250],
    ),
    "a total station": (TWO + "3,Total station hire,,,,700", [100, 200, 700]),
    "an amount that equals a sum by chance": (
        "Item,Amount\nRent,100\nPower,200\nFees,300\nPhone,50",
        [100, 200, 300, 50],
    ),
    "a printed total that settles a doubt": (
        "Item,Amount\nRent,100\nPower,200\nFees,300\nTotal,600",
        [100, 200, 300],
    ),
    "headings that carry their sums": (
        "Item,Amount\nStaff,3500\nAnn,2000\nBo,1500\nTravel,700\nAir,450\nHotel,250",
        [2000, 1500, 450, 250],
    ),
    "nested account numbers": (
        "KG;Bezeichnung;Kosten\n300;Bau;1.500,00\n310;Grube;500,00\n320;Grund;1.000,00\n"
        "400;Technik;700,00\n410;Wasser;700,00",
        [500, 1000, 700],
    ),
    "a pivot table": (
        "Category,Item,Amount\nStaff,Ann,2000\n,Bo,1500\nStaff Total,,3500\nTravel,Air,450\n"
        "Travel Total,,450\nGrand Total,,3950",
        [2000, 1500, 450],
    ),
    "sums carried between pages": (
        TWO + ",Carried forward,,,,300\n" + CLEAN + ",Brought forward,,,,300\n3,Pipe,2,m,4,8\n,Total,,,,308",
        [100, 200, 8],
    ),
    "a summary above the details": (
        CLEAN + ",Earth,,,,300\n,Pipes,,,,20\n,Total,,,,320\n,Earth\n1,Rock,10,m3,10,100\n"
        "2,Sand,4,m3,50,200\n,Pipes\n4,Pipe,2,m,4,8\n5,Bend,3,m,4,12",
        [100, 200, 8, 12],
    ),
    "tax on top": (TWO + ",Subtotal,,,,300\n,VAT 25%,,,,75\n,Total,,,,375", [100, 200]),
    "a discount without its sign": (
        TWO + ",Subtotal,,,,300\n,Discount 10%,,,,30\n,Shipping,,,,12\n,Total,,,,282",
        [100, 200, -30, 12],
    ),
    "a deposit below the total": (TWO + ",Total,,,,300\n,Deposit paid,,,,50\n,Balance,,,,250", [100, 200]),
    "a credit in brackets": (TWO + '3,Returns,,,,"(1,200)"', [100, 200, -1200]),
    "an option outside the printed total": (TWO + "3,Option,2,m,50,\n,Total,,,,300", [100, 200]),
    "a signature below the table": (TWO + "\nPrepared by A,,,,,Page 1 of 1", [100, 200]),
    "figures in the title": ("Project,12345\nBudget,5000\n\n" + TWO, [100, 200]),
    "no header": ("Rock,10,m3,5.5,55\nSand,4,m3,25,100\nFill,7,m2,3,21", [55, 100, 21]),
    "a header in two rows": (
        ",,,Unit,Total\nNo,Description,Qty,Price,Price\n1,A,2,10,20\n2,B,3,5,15",
        [20, 15],
    ),
    "a month above the only figures": (
        'Card spending,\n\n,Oct-12\nPaper,"1,194.32"\nRail,"2,420.15"',
        [1194.32, 2420.15],
    ),
    "a total that is really the unit price": (
        "Work,Qty,Mat,Lab,TOTAL,AMOUNT\nA,10,5,2,7,70\nB,4,25,3,28,112",
        [70, 112],
    ),
    "dimensions before the quantity": (
        "Item,Length,Width,Area,Rate,Cost\nA,2,3,6,10,60\nB,4,5,20,7,140",
        [60, 140],
    ),
    "material and labour": (
        "Work,Qty,Mat rate,Mat amount,Lab rate,Lab amount,Total\nA,10,5,50,2,20,70\nB,4,25,100,3,12,112",
        [70, 112],
    ),
    "months and their total": ("Item,Jan,Feb,Mar,Total\nRent,100,100,100,300\nPower,20,30,45,95", [300, 95]),
    "net, tax and gross": (
        "Date,Supplier,Net,VAT,Gross\n2024-01-02,A,100,20,120\n2024-01-03,Total Gas Ltd,100,20,120",
        [100, 100],
    ),
    "prices without amounts": ("description,quantity,unit_price\nA,2,10\nB,3,5", [20, 15]),
    "prices beside a unit": ("Item,Qty,Unit,Price\nA,2,m,10\nB,3,kg,5", [20, 15]),
    "a day's number beside its costs": (
        "Etappe,Item,USD\n1,Taxi,25\n1,Inn,90\n2,Food,31\n2,Bus,4\n2,Zoo,17\n4,Food,28\n4,Inn,75\n5,Taxi,22",
        [25, 90, 31, 4, 17, 28, 75, 22],
    ),
    "prices that the total shows to be amounts": ("Item,Qty,Price\nA,2,10\nB,3,5\nTotal,,15", [10, 5]),
    "millions in the header": (
        "Tiltak;Kostnad (MNOK)\nBru;12,5\nVeg;3,25\nSum;15,75",
        [12_500_000, 3_250_000],
    ),
    "thousands in the title": ("Beløp i 1000 kr\n\nPost;Beløp\nLønn;1 200\nLeie;350", [1_200_000, 350_000]),
    "an amount in the title": (
        "Spend over £1 million\n\nSupplier,Amount\nA,1200000\nB,3500000",
        [1_200_000, 3_500_000],
    ),
    "a garbled pound sign": (
        'Supplier,Amount\nA," Ł45,972.00 "\nB,"Â£1,577.00"\nC,\ufffd12.50',
        [45972, 1577, 12.5],
    ),
    "a decimal mark that arithmetic proves": (
        "description;quantity;unit_price;amount\nA;1,500;10.5;15.75\nB;2,250;4.0;9.00",
        [15.75, 9],
    ),
    "income above the spending": (
        "Post;Beløp\nInntekter;\nGaver;5000\nSum inntekter;5000\nUtgifter;\nLeie;3000\nMat;1500\n"
        "Sum utgifter;4500\nResultat;500",
        [3000, 1500],
    ),
    "a department called sales": (
        "Department,Budget\nSales,100\nMarketing,250\nAdmin costs,75",
        [100, 250, 75],
    ),
    "the same items in two buildings": (
        "Building,Description,Qty,Rate,Amount\nA,Door,2,10,20\nA,Lock,3,5,15\nB,Door,2,10,20\nB,Lock,3,5,15",
        [20, 15, 20, 15],
    ),
    "chapters printed as one of themselves": (
        "Código;Ud;Resumen;Cantidad;Precio;Importe\n01;;Tierras;1;300,00;300,00\n"
        "01.01;m3;Roca;10;10,00;100,00\n01.02;m3;Arena;4;50,00;200,00\n;;Total 01;1;300,00;300,00",
        [100, 200],
    ),
    "mark-up and tax between totals without the word": (
        "Partida;Cantidad;Precio;Importe\nRoca;10;10;100\nArena;4;50;200\nEjecución material;;;300\n"
        "19% Gastos generales;;;57\nSuma;;;357\n21% IVA;;;74,97\nLicitación;;;431,97",
        [100, 200],
    ),
    "a quote on a template": (
        "ACME,,,Quote No:,1042\n\nQTY,DESCRIPTION,,UNIT PRICE,LINE TOTAL\n2,Widget,,$10.00,$20.00\n"
        "3,Gadget,,$5.00,$15.00\n,,,,$0.00\n,,,SUBTOTAL,$35.00\n,,,TAX RATE,8.00%\n"
        ",,,SALES TAX,$2.80\n,,,SHIPPING,$5.00\n,,,TOTAL,$42.80",
        [20, 15, 5],
    ),
    "subtotals in a column of their own": (
        "Description,Amount,Total\nRock,100,\nSand,200,\nEarth,,300\nPipe,8,\nBend,12,\nPipes,,20",
        [100, 200, 8, 12],
    ),
    "a running total": (
        "Description,Qty,Rate,Amount,Running total\nRock,10,10,100,100\nSand,4,50,200,300",
        [100, 200],
    ),
    "costs that sound like a statement": (
        "description,amount\nSales tools,100\nNet income report licence,250\nRent,50",
        [100, 250, 50],
    ),
    "one item from two shops": (
        "Part,Supplier,Qty,Unit cost,Total\nMotor,A,4,12.5,50\nFrame,B,1,30,30\nFrame,C,1,28,28\n"
        "Fan,A,4,8,32",
        [50, 30, 28, 32],
    ),
    "three decimals throughout": (
        "description;quantity;unit_price;amount\nA;1,125;8,000;9,000\nB;2,000;5,000;10,000",
        [9, 10],
    ),
    "tabs between grouped numbers": (
        "Spend over £25,000\t\t\nSupplier\tAmount\tNote\nA\t189,979.74\nB\t58,335.77\nC\t26,000.00",
        [189979.74, 58335.77, 26000],
    ),
    "rand": ("Item,Amount\nPaint,R 1 200\nBrushes,R350\nLadder,R2 400.50", [1200, 350, 2400.5]),
    "codes that look like rand": ("Part,Place,Qty,Rate\nResistor,R1,2,10\nResistor,R12,3,5", [20, 15]),
    "rough amounts, and a total in words": (
        "Item,Amount\nRent,~$1000\nAudit,$900\nTotal,about $1900 (1750 euros)",
        [1000, 900],
    ),
    "thousands as the currency writes them at home": (
        "Item,Amount\nRent,2.815 €\nFees,1.365 €",
        [2815, 1365],
    ),
    "quantities with units, and no amounts": (
        "Item,Qty,Unit price\nBolt,2 pcs,5\nNut,3x,4\nPin,x4,1",
        [10, 12, 4],
    ),
    "rupiah": ("Item,Amount\nRelay,Rp 25.000\nMotor,Rp 1.500", [25000, 1500]),
    "months that were rounded apart from their total": (
        "Item,Jan,Feb,Total\nRent,631,770,1.400\nFood,139,38,176\nBus,265,83,349",
        [1400, 176, 349],
    ),
    "options that a total adds up": ("Option,Cost\nTow bar,450\nRoof rack,120\nTotal,570", [450, 120]),
    "a separator line from Excel": ("sep=;\r\ndescription;amount\r\nA;1\xa0500,50\r\n", [1500.5]),
}

# Each is a question with these words.
DOUBTFUL = {
    "a rough amount on the first row": ("Item,Amount\nRent,about 1000\nAudit,900\nDesks,450", "not a number"),
    "unknown columns": ("foo,bar,baz\nRock,10,55\nSand,4,100", "C2 (baz) is '55'"),
    "an unpriced form": (CLEAN + "1,Rock,10,m3,,\n2,Sand,4,m3,,", "unpriced form"),
    "a form priced at zero": (CLEAN + "1,Rock,10,m3,0,0\n2,Sand,4,m3,0,0", "unpriced form"),
    "a form with one price": (CLEAN + "1,Rock,10,m3,,\n2,Sand,4,m3,,\n3,Rig,1,ls,5,5", "only 1 of its 3"),
    "two currency signs": ("description,amount\nRock,$100\nSand,€250", "never added"),
    "two currency codes": ("description,amount,currency\nRock,100,USD\nSand,250,EUR", "never added"),
    "words for an amount": (TWO + "3,Rig,,,,TBD", "F4 is 'TBD'"),
    "an amount that a program lost": ("Item,Amount\nRent,100\nPower,NaN\nFees,55", "B3 is 'NaN'"),
    "an amount that is not available": (TWO + "3,Rig,,,,n/a", "F4 is 'n/a'"),
    "a short rough amount on the first row": ("Item,Amount\nRent,about $20\nAudit,$9\nDesks,$45", "B2 is"),
    "a wrong total in another script": ("品名,金額\nA,320\nB,500\nC,45\n合計,1200", "335 too high"),
    "income and spending in Italian": ("Tipo,Voce,Importo\nentrata,paga,900\nuscita,cibo,32", "both income"),
    "a payment that was cancelled": (
        "Supplier,Amount,Status\nNorth,100,Paid\nSouth,250,Cancelled\nEast,75,",
        "marks some rows as Cancelled",
    ),
    "a quantity that is no number": ("Item,Qty,Rate\nBolt,2,5\nNut,20-30,4\nPin,3,1", "no quantity"),
    "a row for each bidder": ("Bidder,Amount\nNorth,4100\nSouth,4350\nEast,3990", "each `Bidder`"),
    "euros with three decimals or in thousands": ("Item,Amount\nDiode,€1.365\nFuse,€2.815", "decimal mark"),
    "an unquoted comma in text": (TWO + "3,Sand, fine,4,m3,50,200", "more cells than the header"),
    "an unquoted comma in a number": ("Item,Amount\nRent,1,200\nPower,300", "more cells than the header"),
    "a stray quote": (CLEAN + '1,"Rock,10,m3,10,100\n2,Sand,4,m3,50,200\n', "quotation mark"),
    "a stray quote on the last row": (TWO + '3,"Pipe,2,m,4,8', "quotation mark"),
    "a row for each year": (
        "Year,Area,Amount\n2023,Parks,100\n2023,Roads,250\n2024,Parks,120\n2024,Roads,270",
        "each `Year`",
    ),
    "budget beside actual": ("Item,Budget,Actual,Variance\nA,100,90,10\nB,250,270,-20", "side by side"),
    "income and spending by row": (
        "Art;Bezeichnung;Betrag\nErtrag;Miete;90\nAufwand;Strom;-40\nAufwand;Lohn;-70",
        "income and spending",
    ),
    "a mark that reads either way": ("Item\tAmount\nRent\t1.200\nPower\t3.500", "decimal mark"),
    "a cost that may be for one or for all": ("Item,Qty,Cost\nA,2,10\nB,3,5", "the whole row"),
    "a price that may be for one or for all": ("Item,Qty,Price\nA,2,10\nB,3,5", "the whole row"),
    "quotes for the same items": (
        "Description,Supplier,Amount\nRoof,Acme,100\nRoof,Bolt,120\nWalls,Acme,300\nWalls,Bolt,280",
        "each `Supplier`",
    ),
    "rows that add up to twice the total": (
        TWO + "3,Earthworks,1,ls,300,300\n,Total,,,,300",
        "300 too low",
    ),
    "a slightly wrong subtotal without the word": (
        TWO
        + ",Earth,,,,310\n3,A,2,m,4,8\n4,B,3,m,4,12\n,Pipes,,,,20\n5,C,2,m,4,8\n6,D,3,m,5,15\n,Signs,,,,23",
        "row 4 (Earth) prints",
    ),
    "a row for each financial year": (
        "Period,Area,Amount\n2023/24,Parks,100\n2023/24,Roads,250\n2024/25,Parks,120\n2024/25,Roads,270",
        "each `Period`",
    ),
    "years that are written as dates": (
        "Bezeichnung;Betrag;Datum\nMiete;10;01.01.2016\nStrom;3;01.01.2016\nMiete;11;01.01.2017\nStrom;4;01.01.2017",
        "each `Datum`",
    ),
    "income and spending by letter": (
        "E/A;Bezeichnung;Betrag\nE;Steuer;50\nA;Lohn;32\nA;Miete;17",
        "both income",
    ),
    "income and spending by code": (
        "Art;Bezeichnung;Betrag\nEINN.X;Steuer;50\nAUSG.X;Lohn;32\nAUSG.Y;Miete;17",
        "both income",
    ),
    "a table pasted below itself": ((TWO + "3,Pipe,2,m,4,8\n") * 2, "or repeat other rows"),
    "one sign for two currencies": ("Item,Amount,Currency\nA,$10,USD\nB,$25,CAD", "CAD and USD"),
    "currencies in a column without a header": ("Item,Amount,\nA,10,EUR\nB,25,NOK", "EUR and NOK"),
    "currencies on the prices alone": ("Item,Qty,Price,Amount\nA,2,€10,20\nB,3,£5,15", "EUR and GBP"),
    "a missing cell": (TWO + "3,Pipe,4,50,200", "fewer cells than the header"),
    "a last row that may be a total": ("Item,Amount\nRent,100\nPower,200\nEverything,300", "could be a line"),
}
