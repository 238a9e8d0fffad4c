"""How the workspace in `706a23c.tar.xz` was made: `python -m tests.release.make SAVEFOLD FOLDER`, as root.

SAVEFOLD is that commit's command. The archive is never made again or edited: it stands for what users have
on their disks. All its data is synthetic.
"""

import os
import subprocess
import sys

from harness.desk import Desk
from harness.office import HEADER, measure, note, reported
from harness.provider import KEY, Provider, idea, opens, proposes

NAMELESS_ACCOUNT = 4242
"""The ledger records who owns a verdict's file, and that must be no account of a real machine."""

ROAD = HEADER + (
    "03.1,Gravel,3100,m3,180,558000\n05.2,Stone,4300,m3,215,924500\n06.1,Kerb,800,m,900,720000\n"
    "07.1,Turf,5000,m2,60,300000\n07.2,Fence,400,m,500,200000\n08.1,Benches,20,pcs,9000,180000\n"
    "08.2,Bins,30,pcs,4000,120000\n08.3,Planters,25,pcs,6000,150000\n09.1,Signs,10,pcs,5000,80000\n"
)
HALL = "description,quantity,unit,unit_price,amount\nCarpet,1000,m2,400,400000\nPaint,3000,m2,90,270000\n"
PRICES = "date,project,description,unit,quantity,price,currency\n" + "".join(
    f"2025-0{month}-15,synthetic-{month},Kerb,m,800,{680 + 10 * month},NOK\n" for month in range(1, 7)
)


class Release(Desk):
    def run(self):
        subprocess.run([sys.argv[1], "run", "--root", self.root], env={"ANTHROPIC_API_KEY": KEY}, check=True)

    def drop(self, *arguments, **keys):
        file = super().drop(*arguments, **keys)
        os.chown(self.root / "inbox" / file, NAMELESS_ACCOUNT, NAMELESS_ACCOUNT)
        return file


def main():
    provider = Provider()
    provider.minds_order = False
    provider.proposer = [opens("geology.md"), proposes(idea())]
    office = Release(sys.argv[2], provider)
    office.write("shared/prices/agreed.csv", PRICES)
    cuts = {"stone": "05.2", "turf": "07.1", "fence": "07.2", "benches": "08.1", "bins": "08.2"}
    notes = {name: measure(f"Less {name}", line) for name, line in {**cuts, "planters": "08.3"}.items()}
    office.project("road", ROAD, project=note("project", currency="NOK"), **notes)
    private = note("project", currency="NOK", confidential=True)
    office.project("hall", HALL, project=private)
    answer = note("costs", file="costs.csv", columns={"amount": "baz"})
    office.project("shed", "foo,bar,baz\nRock,10,55000\nSand,4,100000\n", project=private, answer=answer)
    office.run()

    carpet, paint = (line["id"] for line in reported("inspect", office.root / "bundles/hall")[1]["lines"])
    office.write("bundles/hall/carpet.md", measure("Less carpet", carpet))
    office.write("bundles/hall/paint.md", measure("Less paint", paint, 0.15))
    office.write("bundles/hall/limit.md", note("constraint", lines=[paint], min_quantity=2700))
    office.project("yard", "foo,bar,baz\nPipe,1,7000\nBend,2,9000\n", project=private)
    office.run()

    by_kind = {proposal["kind"]: proposal for proposal in office.proposals()}
    office.judge(by_kind["price-above-reference"], file="price.json")
    office.judge(by_kind["amount-above-quantity-times-price"], file="rule.json")
    office.judge(office.proposal("Less stone"), file="stone.json")
    office.judge(office.proposal("Less turf"), file="turf.json", saving=25000)
    office.judge(office.proposal("Less carpet", "hall"), file="carpet.json")
    why = {"reason": "not_feasible", "rationale": "The deer would get in."}
    office.judge(office.proposal("Less fence"), "rejected", file="fence.json", **why)
    office.judge(office.proposal("Less benches"), "deferred", file="benches.json", until="2999-01-01")
    office.drop(office.proposal("Less bins"), file="bins-yes.json")
    office.judge(office.proposal("Less bins"), "rejected", expert="second", file="bins-no.json")
    office.judge(office.proposal("Less stone"), "realised", file="stone-outcome.json", saving=80000)
    office.drop(office.proposal("Less planters"), file="pending.json")
    provider.close()


if __name__ == "__main__":
    main()
