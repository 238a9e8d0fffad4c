# The columns of each provider's export, under the meanings that FOCUS gives them.
#
# A name is compared by its letters and digits alone, so `lineItem/UsageType` is also `line_item_usage_type`, and
# `service.description` is also a field of a nested column. Of several names, the first that the file has is used.
#
# called     words that show, in any layout, that a provider's name is this one's
# needs      the meanings without which a file is not of this layout
# needs_one_of  columns of which it must also have one
# columns    each meaning's column
# fixed      what holds for every row, unless a column says otherwise
# implies    by meaning and value: what such a row is in FOCUS's words
# amortised  in a file that has this column, by `type`: the columns that add up to a row's effective cost.
#            `with` names a column that the row must fill too
# tags       a pattern for columns that each hold one tag, whose key is what follows the match

FOCUS:
  needs: [billed, start]
  columns:
    billed: [BilledCost, EffectiveCost]
    effective: [EffectiveCost]
    quantity: [PricingQuantity, ConsumedQuantity, UsageQuantity]
    start: [ChargePeriodStart, BillingPeriodStart]
    end: [ChargePeriodEnd, BillingPeriodEnd]
    billing_start: [BillingPeriodStart]
    billing_end: [BillingPeriodEnd]
    description: [ChargeDescription]
    provider: [ServiceProviderName, ProviderName, Provider]
    # Since FOCUS 1.3 the provider may be a marketplace's seller, whose few rows cover no period of their own.
    biller: [ProviderName, InvoiceIssuerName]
    service: [ServiceName]
    resource_type: [ResourceType]
    sku: [SkuId]
    region: [RegionId, RegionName, Region]
    pricing_category: [PricingCategory]
    charge_category: [ChargeCategory, ChargeType]
    commitment: [CommitmentDiscountType, CommitmentDiscountCategory, CommitmentDiscountId]
    commitment_status: [CommitmentDiscountStatus]
    category: [ServiceCategory]
    unit: [PricingUnit, ConsumedUnit, UsageUnit]
    frequency: [ChargeFrequency]
    currency: [BillingCurrency]
    class: [ChargeClass]
    term_months: [x_SkuTerm]
    billing_account: [BillingAccountId, BillingAccountName]
    account: [SubAccountId]
    account_name: [SubAccountName]
    resource: [ResourceId]
    resource_name: [ResourceName]
    tags: [Tags]
  tags: ^tags?[/:._]

AWS:
  called: [aws, amazon]
  needs: [billed, start, type]
  columns:
    billed: [lineItem/UnblendedCost, lineItem/NetUnblendedCost]
    quantity: [lineItem/UsageAmount]
    start: [lineItem/UsageStartDate]
    end: [lineItem/UsageEndDate]
    billing_start: [bill/BillingPeriodStartDate]
    billing_end: [bill/BillingPeriodEndDate]
    type: [lineItem/LineItemType]
    bill_type: [bill/BillType]
    description: [lineItem/LineItemDescription, lineItem/UsageType]
    service: [product/ProductName, lineItem/ProductCode]
    resource_type: [product/productFamily]
    sku: [lineItem/UsageType, product/sku]
    region: [product/regionCode, product/region]
    pricing_category: [pricing/term]
    unit: [pricing/unit]
    currency: [lineItem/CurrencyCode, pricing/currency]
    term: [pricing/LeaseContractLength, savingsPlan/PurchaseTerm]
    billing_account: [bill/PayerAccountId]
    account: [lineItem/UsageAccountId]
    account_name: [lineItem/UsageAccountName]
    resource: [lineItem/ResourceId]
    tags: [resource_tags, tags]
  fixed: {provider: AWS, currency: USD, charge_category: Adjustment}
  tags: ^resource_?tags[/_](user[:_])?
  implies:
    pricing_category:
      OnDemand: {pricing_category: Standard}
      Spot: {pricing_category: Dynamic}
      Reserved: {pricing_category: Committed}
    type:
      Usage: {charge_category: Usage}
      DiscountedUsage: {charge_category: Usage, pricing_category: Committed, commitment: Reservation}
      SavingsPlanCoveredUsage: {charge_category: Usage, pricing_category: Committed, commitment: Savings Plan}
      SavingsPlanNegation: {charge_category: Usage, pricing_category: Committed, commitment: Savings Plan}
      SavingsPlanRecurringFee: {charge_category: Purchase, frequency: Recurring, commitment: Savings Plan}
      SavingsPlanUpfrontFee: {charge_category: Purchase, frequency: One-Time, commitment: Savings Plan}
      RIFee: {charge_category: Purchase, frequency: Recurring, commitment: Reservation}
      Fee: {charge_category: Purchase}
      Tax: {charge_category: Tax}
      Credit: {charge_category: Credit}
      Refund: {charge_category: Credit, class: Correction}
    bill_type:
      Refund: {class: Correction}
  amortised:
    reservation/EffectiveCost:
      DiscountedUsage: [reservation/EffectiveCost]
      RIFee: [reservation/UnusedAmortizedUpfrontFeeForBillingPeriod, reservation/UnusedRecurringFee]
      Fee with reservation/ReservationARN: []
    savingsPlan/SavingsPlanEffectiveCost:
      SavingsPlanCoveredUsage: [savingsPlan/SavingsPlanEffectiveCost]
      SavingsPlanRecurringFee: [savingsPlan/TotalCommitmentToDate, -savingsPlan/UsedCommitment]
      SavingsPlanNegation: []
      SavingsPlanUpfrontFee: []

Azure:
  called: [azure, microsoft]
  needs: [billed, start, service]
  date_order: month_first
  columns:
    billed: [CostInBillingCurrency, PreTaxCost, Cost]
    quantity: [Quantity, UsageQuantity, ConsumedQuantity]
    start: [Date, UsageDateTime, UsageDate]
    billing_start: [BillingPeriodStartDate]
    billing_end: [BillingPeriodEndDate]
    type: [ChargeType]
    description: [ProductName, Product, MeterName]
    service: [MeterCategory]
    resource_type: [MeterSubCategory]
    sku: [MeterId]
    region: [ResourceLocation, MeterRegion]
    pricing_category: [PricingModel]
    commitment: [BenefitName, ReservationName]
    category: [ServiceFamily]
    unit: [UnitOfMeasure]
    frequency: [Frequency]
    currency: [BillingCurrencyCode, BillingCurrency, Currency]
    term_months: [Term]
    billing_account: [BillingAccountId]
    account: [SubscriptionId, SubscriptionGuid]
    account_name: [SubscriptionName]
    resource: [ResourceId, InstanceId, InstanceName]
    resource_name: [ResourceName]
    tags: [Tags]
  # An electricity bill may have a date, a cost and a meter's category too.
  needs_one_of: [SubscriptionId, SubscriptionGuid, SubscriptionName, ResourceGroup, ResourceId, CostInBillingCurrency]
  fixed: {provider: Microsoft, charge_category: Usage}
  implies:
    pricing_category:
      OnDemand: {pricing_category: Standard}
      Spot: {pricing_category: Dynamic}
      Reservation: {pricing_category: Committed, commitment: Reservation}
      SavingsPlan: {pricing_category: Committed, commitment: Savings Plan}
    frequency:
      Monthly: {frequency: Recurring}
    type:
      Purchase: {charge_category: Purchase}
      Refund: {charge_category: Credit, class: Correction}
      RoundingAdjustment: {charge_category: Adjustment}
      Tax: {charge_category: Tax}
      UnusedReservation: {commitment: Reservation, commitment_status: Unused}
      UnusedSavingsPlan: {commitment: Savings Plan, commitment_status: Unused}

Google:
  called: [google, gcp]
  needs: [billed, start, service]
  columns:
    billed: [cost]
    credits: [credits, credits.amount]
    credit_types: [credits, credits.type]  # Read as whether any is for a commitment.
    commitment: [consumption_model.description]
    quantity: [usage.amount_in_pricing_units, usage.amount]
    start: [usage_start_time]
    end: [usage_end_time]
    billing_month: [invoice.month]
    type: [cost_type]
    adjustment: [adjustment_info.type]
    description: [sku.description]
    service: [service.description]
    sku: [sku.id]
    region: [location.region, location.location]
    unit: [usage.pricing_unit, usage.unit]
    currency: [currency]
    billing_account: [billing_account_id]
    account: [project.id]
    account_name: [project.name]
    resource: [resource.global_name, resource.name]
    resource_name: [resource.name]
    tags: [labels]
    more_tags: [project.labels]
  fixed: {provider: Google Cloud, charge_category: Usage}
  tags: ^labels?[/:._]
  implies:
    type:
      tax: {charge_category: Tax}
      adjustment: {charge_category: Adjustment, class: Correction}
      rounding_error: {charge_category: Adjustment}
    commitment:
      Default: {commitment: ""}
    credit_types:
      "true": {commitment: Committed use discount}
    adjustment:
      USAGE_CORRECTION: {class: Correction}
      PRICE_CORRECTION: {class: Correction}
      METADATA_CORRECTION: {class: Correction}

Oracle:
  called: [oracle, oci]
  needs: [billed, start]
  columns:
    billed: [cost/myCost]
    quantity: [usage/billedQuantity]
    start: [lineItem/intervalUsageStart]
    end: [lineItem/intervalUsageEnd]
    type: [lineItem/isCorrection]
    description: [product/Description]
    service: [product/service]
    sku: [cost/productSku]
    region: [product/region]
    unit: [cost/skuUnitDescription, cost/billingUnitReadable]
    currency: [cost/currencyCode]
    billing_account: [lineItem/tenantId]
    account: [product/compartmentId]
    account_name: [product/compartmentName]
    resource: [product/resourceId]
  fixed: {provider: Oracle, charge_category: Usage}
  tags: ^tags/(.*\.)?
  implies:
    type:
      "true": {class: Correction}
