package examples

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// The core system's days: how many there are, and on which of them, from 0, something happens to an account.
const (
	coreDays     = 7
	openingDay   = 2
	movingDay    = 3
	correctedDay = 4
	closingDay   = 5
)

const (
	accountsPerBranch = 12
	accountsHeader    = "account_no,holder,product,org_id"
	balancesHeader    = "account_no,balance"
	postingsHeader    = "txn_id,at,account_no,kind,amount"
)

// coreBranch is a branch as the core system knows it.
type coreBranch struct {
	name string
	// code begins the codes of its offices and the numbers of its accounts.
	code int
}

func (b coreBranch) account(n int) string { return fmt.Sprintf("%d%05d", b.code, n) }

// open lists the accounts of a day. The last is opened late, and the one before it is closed.
func (coreBranch) open(day int) (accounts []int) {
	for n := 1; n <= accountsPerBranch; n++ {
		if (n != accountsPerBranch || day >= openingDay) && (n != accountsPerBranch-1 || day < closingDay) {
			accounts = append(accounts, n)
		}
	}
	return accounts
}

// addAccounts writes a day's snapshot. The first account changes its office on the day of the move.
func (b coreBranch) addAccounts(into files, folder string, day, move int) {
	for _, n := range b.open(day) {
		office, product := 2-n%2, []string{"current", "savings", "deposit"}[n%3]
		if n == 1 && day >= move {
			office = 2
		}
		into.addLine(folder+"/accounts_"+b.name+".csv", accountsHeader,
			fmt.Sprintf("%s,%s,%s,%d0%d\n", b.account(n), []string{"王芳", "李伟", "张敏", "刘洋", "陈静"}[n%5], product, b.code, office))
	}
}

type posting struct {
	account, fen int
	kind         string
}

// postings makes up two for each open account. A day always gets the same.
func (b coreBranch) postings(day int) (postings []posting) {
	random, open := rand.New(rand.NewPCG(uint64(b.code), uint64(day))), b.open(day)
	for i := range 2 * len(open) {
		postings = append(postings, posting{open[i%len(open)], 1000 + random.IntN(500_000), []string{"debit", "credit"}[random.IntN(2)]})
	}
	return postings
}

// addPostings writes a day's, or all but the last.
func (b coreBranch) addPostings(into files, folder string, day int, date time.Time, complete bool) {
	postings := b.postings(day)
	if !complete {
		postings = postings[:len(postings)-1]
	}
	for i, p := range postings {
		at := date.Add(9*time.Hour + time.Duration(i)*20*time.Minute)
		into.addLine(folder+"/txns_"+b.name+".csv", postingsHeader, fmt.Sprintf("T%d%d%03d,%s,%s,%s,%d.%02d\n",
			b.code, day, i+1, at.Format(time.DateTime), b.account(p.account), p.kind, p.fen/100, p.fen%100))
	}
}

// addLedger writes the totals of a day's postings, with so many fen too much in the debits.
func (b coreBranch) addLedger(into files, folder string, day, excess int) {
	totals := map[string]int{"debit": excess}
	for _, p := range b.postings(day) {
		totals[p.kind] += p.fen
	}
	for _, kind := range []string{"debit", "credit"} {
		into.addLine(folder+"/ledger_"+b.name+".csv", "kind,total", fmt.Sprintf("%s,%d.%02d\n", kind, totals[kind]/100, totals[kind]%100))
	}
}

// addBalances writes what the postings up to a day have made of each open account's first balance.
func (b coreBranch) addBalances(into files, folder string, day int) {
	const firstFen = 10_000_000
	moved := map[int]int{}
	for earlier := range day + 1 {
		for _, p := range b.postings(earlier) {
			moved[p.account] += map[string]int{"debit": -p.fen, "credit": p.fen}[p.kind]
		}
	}
	for _, n := range b.open(day) {
		fen := firstFen + moved[n]
		into.addLine(folder+"/balances_"+b.name+".csv", balancesHeader, fmt.Sprintf("%s,%d.%02d\n", b.account(n), fen/100, fen%100))
	}
}

// generateCore writes a folder for each of the last days, and two corrections. South's is in the inbox already. North's waits in later/.
// A ledger with a wrong total waits in unbalanced/.
func generateCore(into files, end time.Time) {
	north, south := coreBranch{"north", 1}, coreBranch{"south", 2}
	for day := range coreDays {
		date := end.AddDate(0, 0, day-coreDays)
		folder := date.Format("20060102")
		for _, b := range []coreBranch{north, south} {
			b.addAccounts(into, "inbox/"+folder, day, movingDay)
			b.addBalances(into, "inbox/"+folder, day)
			b.addLedger(into, "inbox/"+folder, day, 0)
			b.addPostings(into, "inbox/"+folder, day, date, b != south || day != correctedDay)
		}
		switch day {
		case coreDays - 1:
			north.addLedger(into, "unbalanced/"+folder+"_R1", day, 10_000)
		case correctedDay:
			south.addPostings(into, "inbox/"+folder+"_R1", day, date, true)
		case movingDay - 1:
			north.addAccounts(into, "later/"+folder+"_R1", day, day)
		}
	}
}
